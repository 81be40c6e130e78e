// Blocks that are delimited by indentation.
import type { Code } from "../code";

export const columnOf = (code: Code, at: number): number => code.tokens[at]?.column ?? 0;

/** Where the indented block under the line that starts at `at` ends. */
export function blockEnd(code: Code, at: number): number {
  return code.seek(
    at + 1,
    (_, next) => code.startsLine(next) && columnOf(code, next) <= columnOf(code, at),
  );
}
