import { existsSync, readFileSync, statSync } from "node:fs";
import { closest } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter } from "yaml";
import * as z from "zod";
import { messageOf, Refusal } from "../core/refusal";
import { clip } from "../core/text";
import { readTree, type TreeFault } from "./yaml-tree";

const MAX_BYTES = 256 * 1024;
const MAX_PROBLEMS = 100;

export type Problem = { file: string; line: number; column: number; message: string };

/** A file that cannot be used, with the place of each fault. */
export class ConfigError extends Refusal {
  constructor(readonly problems: Problem[]) {
    const lines = problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
    super(lines.slice(0, 10).join("\n"), "Correct the file and save it.", "input");
  }
}

/** For a fault of the whole file, which has no place of its own. */
export function fileError(file: string, message: string): ConfigError {
  return new ConfigError([{ file, line: 1, column: 1, message }]);
}

/** Without the byte order mark and carriage returns that some editors save. */
export function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error("it is over the limit of 256 KB");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    return text.replaceAll(/\r\n?/g, "\n");
  } catch (error) {
    throw fileError(file, `cannot be read as UTF-8 text: ${messageOf(error)}`);
  }
}

/** A file that is not there counts as empty. */
export function readOptionalText(file: string): string {
  return existsSync(file) ? readText(file) : "";
}

/** A mapping that refuses unknown keys and suggests the nearest known one. */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  const suggest = (key: string): string => {
    const nearest = closest(clip(key, 60).toLowerCase(), Object.keys(shape));
    return `unknown key "${clip(key, 60)}". Did you mean "${nearest}"?`;
  };
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.map(suggest).join("\n") : undefined,
  });
}

export function parseYaml<T>(file: string, text: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter();
  const { document, faults: malformed, pasted = [] } = readTree(text, lineCounter);
  const at = (offset: number, message: string): Problem => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: col, message };
  };
  const refusal = (faults: TreeFault[]): ConfigError => {
    const first = [...pasted, ...faults].slice(0, MAX_PROBLEMS);
    return new ConfigError(first.map(({ offset, message }) => at(offset, message)));
  };
  if (malformed.length > 0) throw refusal(malformed);

  let value: unknown;
  try {
    // A key with nothing after it, often one whose entries are commented out, counts as absent.
    value = document.toJS({ reviver: (_key, entry) => entry ?? undefined }) ?? {};
  } catch (error) {
    throw new ConfigError([at(0, messageOf(error))]);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  // Finding a fault's place is a search, so only those that are reported are looked for.
  const faults = faultsOf(parsed.error).slice(0, MAX_PROBLEMS);
  throw refusal(faults.map(({ path, message }) => ({ offset: offsetOf(document, path), message })));
}

/** Where a key is written, for a fault that the file alone does not show. Throws if it cannot be read. */
export function placeOf(file: string, path: string[]): Omit<Problem, "message"> {
  const lineCounter = new LineCounter();
  const { document } = readTree(readText(file), lineCounter);
  const { line, col } = lineCounter.linePos(offsetOf(document, path));
  return { file, line: Math.max(line, 1), column: col };
}

type Fault = { path: PropertyKey[]; message: string };

function faultsOf({ issues }: z.ZodError): Fault[] {
  const faults = issues.flatMap((issue): Fault | Fault[] => {
    if (issue.code !== "unrecognized_keys") {
      const where = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
      return { path: issue.path, message: `${where}${issue.message}` };
    }
    const messages = issue.message.split("\n");
    return issue.keys.map((key, index) => ({
      path: [...issue.path, key],
      message: messages[index] ?? issue.message,
    }));
  });
  const isTypo = ({ message }: Fault): number => Number(message.startsWith("unknown key"));
  // A mistyped key also makes the right one missing. The typo is the cause, so it goes first.
  return faults.toSorted((a, b) => isTypo(b) - isTypo(a));
}

/** Where the key or item at `path` is written, or else its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, parentPath);
}
