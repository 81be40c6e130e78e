// A task's contract. Each acceptance criterion is one line, and how it starts says who judges it.
import { messageOf } from "./refusal";
import { literalPattern } from "./text";

/** What was asked for. It is never edited: an amendment is a new version. */
export type Contract = { body: string; criteria: string[]; allow: string[] };

type Kind =
  | { kind: "exists"; where: string }
  | { kind: "present" | "absent"; pattern: RegExp; where: string }
  | { kind: "run"; command: string }
  | { kind: "prose" }
  | { kind: "malformed"; fault: string };

/** `id` counts from 1. */
export type Criterion = Kind & { id: number; text: string };

const unquoted = (text: string): string => text.replace(/^(["'`])(.+)\1$/, "$2");

function patternOf(text: string): RegExp {
  const [, source, flags = ""] = /^\/(.+)\/([isu]*)$/.exec(text) ?? [];
  if (source !== undefined) return new RegExp(source, `${flags}m`);
  return new RegExp(literalPattern(unquoted(text)));
}

function kindOf(text: string): Kind {
  const [, word, rest = ""] = /^(exists|present|absent|run) ?:\s*(.*)$/is.exec(text) ?? [];
  const kind = word?.toLowerCase();
  if (kind === undefined) return { kind: "prose" };
  if (rest === "") return { kind: "malformed", fault: `has nothing after "${kind}:"` };
  if (kind === "run") return { kind, command: rest };
  if (kind !== "present" && kind !== "absent") return { kind: "exists", where: unquoted(rest) };

  const [, what, where] = /^(.+) in (.+)$/is.exec(rest) ?? [];
  if (what === undefined || where === undefined)
    return { kind: "malformed", fault: `must say where, as in "${kind}: TEXT in PATH"` };
  try {
    return { kind, pattern: patternOf(what), where: unquoted(where) };
  } catch (error) {
    return { kind: "malformed", fault: `has a bad pattern (${messageOf(error)})` };
  }
}

export function criteriaOf(texts: readonly string[]): Criterion[] {
  return texts.map((text, at) => ({ ...kindOf(text), id: at + 1, text }));
}

export function proseOf(texts: readonly string[]): Criterion[] {
  return criteriaOf(texts).filter(({ kind }) => kind === "prose");
}

/** What is wrong with the text, completing "The criterion …". */
export function criterionFault(text: string): string | undefined {
  const parsed = kindOf(text);
  return parsed.kind === "malformed" ? parsed.fault : undefined;
}

// Rules that tell, without a model, when a task is too vague for any gate to check.
type Words = { title: string; body: string; criteria: readonly string[] };

const WISHES =
  /\b(improve\w*|better|nicer|cleaner|faster|prettier|clean ?up|tidy up|polish|optimi[sz]e|moderni[sz]e|enhance|revamp|overhaul|refactor|look into|think about|somehow|something|stuff|things|maybe|etc|fix (the |some |all )?(bugs|issues|problems))\b/i;

/** A path, code, a quotation, a number or an identifier: something a reviewer can check. */
const ANCHOR = /`[^`]+`|"[^"]+"|\w\/\w|\w\.[a-z]{1,4}\b|\d|[a-z][A-Z]|\w_\w|\w\(\)|(^|\s)--\w/;

/** A description this long has been thought about, whatever words it uses. */
const CONSIDERED_CHARACTERS = 300;

/** Why it is too vague, or nothing if it will do. */
export function vagueness({ title, body, criteria }: Words): string | undefined {
  const text = `${title}\n${body}`.trim();
  if (criteria.length > 0 || body.length >= CONSIDERED_CHARACTERS || ANCHOR.test(text))
    return undefined;
  const wish = WISHES.exec(text)?.[0];
  if (wish) return `"${wish}" does not say what must be true when it is done.`;
  if (body !== "") return undefined;
  if (title.endsWith("?")) return "It asks a question, and names nothing to build.";
  const isOneWord = !/\s/.test(title) && title.length < 20 && /^[a-z]+$/i.test(title);
  return isOneWord ? "One word does not say what must be true when it is done." : undefined;
}
