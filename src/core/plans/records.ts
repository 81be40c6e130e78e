// The values in a file of JSON, or of one JSON value a line.
import { messageOf, unlessBroken } from "../refusal";
import type { PlanFault } from "./plan";

export type JsonRecord = { line: number; value: unknown };

/** A list in Markdown may start with "[ ]" or with a link, so a bracket alone is not enough. */
export function isJson(text: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[{"])/.test(text);
}

export function recordsOf(text: string): JsonRecord[] | PlanFault {
  const lines = text.split("\n");
  const first = lines.find((line) => line.trim() !== "") ?? "";
  const isByLine = unlessBroken((): unknown => JSON.parse(first)) !== undefined;
  const records: JsonRecord[] = [];
  for (const [at, source] of (isByLine ? lines : [text]).entries()) {
    if (source.trim() === "") continue;
    try {
      records.push({ line: at + 1, value: JSON.parse(source) });
    } catch (error) {
      const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
      const line = at + source.slice(0, position).split("\n").length;
      return { line, message: `it is not valid JSON (${messageOf(error)})` };
    }
  }
  return records;
}
