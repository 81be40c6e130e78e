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
