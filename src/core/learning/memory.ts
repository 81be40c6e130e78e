// A note in a project's memory, as Markdown: one fact, with its source.
import { section, sections } from "../markdown";
import { clip, oneLine } from "../text";
import type { ProposedNote } from "./lessons";

export const INBOX = "inbox/";
export const INDEX = "INDEX.md";

export type Note = { title: string; tags: string[]; source: string; instead: string };

/** `proof` is how its source resolved. It is empty or null if that has not. */
type Filed = { path: string; text: string; proof: string | null };

const UNCONFIRMED = "unconfirmed";
const MARK = /\[(?:un)?confirmed.*/gi;
const SOURCE_LINE = /^(source: *)(.*)$/gim;

export const isInInbox = ({ path }: { path: string }): boolean => path.startsWith(INBOX);

/** Each part is one line, so that no word of an agent's can pass for a source or a heading. */
function part(heading: string, text: string): string {
  return section(heading, oneLine(text).replace(/^(#|(source|tags):)/i, "\\$1"));
}

/** Without the quoting, and without a mark that only the engine may give. */
export function bareSource(source: string): string {
  return oneLine(oneLine(source).replaceAll("`", "").replaceAll(MARK, ""));
}

export function noteText(note: ProposedNote): string {
  const { title, tags = [], source, happened, why, instead } = note;
  return sections(
    `# ${oneLine(title)}`,
    tags.length > 0 && `Tags: ${tags.join(", ")}`,
    `Source: ${bareSource(source) || "not found"}`,
    part("What happened", happened),
    part("Why", why),
    part("What to do instead", instead),
  );
}

/** Strips the trailing marks. A single regular expression would take quadratic time. */
function unmarked(source: string): string {
  let rest = source.trimEnd();
  while (rest.endsWith("]")) {
    const from = rest.slice(0, -1).lastIndexOf("]") + 1;
    const at = rest.slice(from).search(MARK);
    if (at < 0) break;
    rest = rest.slice(0, from + at).trimEnd();
  }
  return rest;
}

/** The stored form: plain line endings, and no mark that says how its source resolved. */
export function storedText(typed: string): string {
  const text = typed.replace(/^\uFEFF/, "").replaceAll(/\r\n?|[\u2028\u2029]/g, "\n");
  return text
    .replaceAll(SOURCE_LINE, (_, label: string, source: string) => label + unmarked(source))
    .trim();
}

/** A note that has been extended has several sources. */
export function sourcesOf(text: string): string[] {
  return [...text.matchAll(SOURCE_LINE)].map(([, , source = ""]) => bareSource(source));
}

/**
 * Every paragraph under every "What to do instead", of which an extended note has several. A note
 * with no such heading is all advice.
 */
function adviceIn(text: string): string {
  const [all, advice]: [string[], string[]] = [[], []];
  let adviceLevel = 0;
  let isCode = false;
  for (const line of text.split("\n")) {
    if (/^(```|~~~)/.test(line)) isCode = !isCode;
    const level = isCode ? 0 : (/^(#+)\s/.exec(line)?.[1]?.length ?? 0);
    if (level > 0) {
      if (/^#+\swhat\sto\sdo\sinstead\b/i.test(line)) adviceLevel = level;
      else if (level <= adviceLevel) adviceLevel = 0;
    } else if (!/^(source|tags):/i.test(line)) {
      all.push(line);
      if (adviceLevel > 0) advice.push(line);
    }
  }
  return oneLine(advice.join(" ")) || oneLine(all.join(" "));
}

export function parseNote(text: string): Note {
  const tags = [...text.matchAll(/^tags: *(.*)$/gim)].flatMap(([, list = ""]) => list.split(","));
  return {
    title: oneLine(/^#[^\S\n]+(.*)$/m.exec(text)?.[1] ?? ""),
    tags: tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean),
    source: sourcesOf(text).join("; "),
    instead: adviceIn(text),
  };
}

/** As people and agents read it. Only the engine can say that a source is confirmed. */
export function shownText({ path, text, proof }: Filed): string {
  if (isInInbox({ path })) return text;
  return text.replaceAll(SOURCE_LINE, (_, label: string, source: string) => {
    return `${label}${unmarked(source)} [${proof || UNCONFIRMED}]`;
  });
}

const BRIEF_CHARACTERS = 300;

function entryOf({ path, text, proof }: Filed): { brief: string; whole: string } {
  const { title, instead } = parseNote(text);
  const lead = `- ${path}${proof ? "" : ` [${UNCONFIRMED}]`}: `;
  const words = [title.replace(/\.?$/, "."), instead].join(" ").trim();
  return { brief: lead + clip(words, BRIEF_CHARACTERS), whole: lead + words };
}

/**
 * Confirmed notes come first, and then the order is as given. As many as fit are listed in brief and
 * the rest are counted. The room that is left goes to giving them whole.
 */
export function indexText(files: readonly Filed[], maxCharacters: number): string {
  const entries = files
    .filter((file) => !isInInbox(file))
    .toSorted((a, b) => Number(!a.proof) - Number(!b.proof))
    .map(entryOf);
  const rest = (count: number): string[] =>
    count < entries.length ? [`- ${entries.length - count} more are not listed.`] : [];
  const shown: string[] = [];
  let room = maxCharacters;
  for (const { brief } of entries) {
    if ([brief, ...rest(shown.length + 1)].join("\n").length > room) break;
    shown.push(brief);
    room -= brief.length + 1;
  }
  const lines = [...shown, ...rest(shown.length)];
  room = maxCharacters - lines.join("\n").length;
  for (const [at, { brief, whole }] of entries.slice(0, shown.length).entries()) {
    if (whole.length - brief.length > room) continue;
    lines[at] = whole;
    room -= whole.length - brief.length;
  }
  return lines.join("\n");
}
