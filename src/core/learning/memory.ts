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

export function parseNote(text: string): Note {
  const tags = [...text.matchAll(/^tags: *(.*)$/gim)].flatMap(([, list = ""]) => list.split(","));
  const advice = [
    ...text.matchAll(/^#+\swhat\sto\sdo\sinstead[^\S\n]*\n+([^#].*(?:\n[^#\n].*)*)/gim),
  ];
  return {
    title: oneLine(/^#[^\S\n]+(.*)$/m.exec(text)?.[1] ?? ""),
    tags: tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean),
    source: sourcesOf(text).join("; "),
    instead: oneLine(advice.at(-1)?.[1] ?? ""),
  };
}

/** As people and agents read it. Only the engine can say that a source is confirmed. */
export function shownText({ path, text, proof }: Filed): string {
  if (isInInbox({ path })) return text;
  return text.replaceAll(SOURCE_LINE, (_, label: string, source: string) => {
    return `${label}${unmarked(source)} [${proof || UNCONFIRMED}]`;
  });
}

const MAX_LINE_CHARACTERS = 300;

/** Confirmed notes come first, and then the order is as given. What does not fit is counted. */
export function indexText(files: readonly Filed[], maxCharacters: number): string {
  const notes = files.filter((file) => !isInInbox(file));
  const lines = notes
    .toSorted((a, b) => Number(!a.proof) - Number(!b.proof))
    .map(({ path, text, proof }) => {
      const { title, instead } = parseNote(text);
      const words = clip(
        [title.replace(/\.?$/, "."), instead].join(" ").trim(),
        MAX_LINE_CHARACTERS,
      );
      return `- ${path}${proof ? "" : ` [${UNCONFIRMED}]`}: ${words}`;
    });
  const rest = (count: number): string[] =>
    count < lines.length ? [`- ${lines.length - count} more are not listed.`] : [];
  const shown: string[] = [];
  let room = maxCharacters;
  for (const line of lines) {
    if ([line, ...rest(shown.length + 1)].join("\n").length > room) break;
    shown.push(line);
    room -= line.length + 1;
  }
  return [...shown, ...rest(shown.length)].join("\n");
}
