// Edits the prover's checkout for one run of the tests, and puts it back.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { plainText } from "../../code/plain-text";
import { grouped } from "../../core/grouping";
import type { Replacement } from "./orders";

/** Null is no file. */
type Files = Record<string, string | Buffer | null>;

const lastSeconds = new Map<string, number>();

/** Python takes a file of the same size and the same second for the one that it has compiled. */
function write(path: string, content: Files[string], mode?: number): void {
  if (existsSync(path) && !lastSeconds.has(path))
    lastSeconds.set(path, Math.floor(statSync(path).mtimeMs / 1000));
  if (content === null) return rmSync(path, { force: true });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  const seconds = Math.max(Date.now() / 1000, (lastSeconds.get(path) ?? 0) + 1);
  lastSeconds.set(path, Math.floor(seconds));
  utimesSync(path, seconds, seconds);
}

export async function withFiles<T>(files: Files, work: () => Promise<T>): Promise<T> {
  const saved = Object.keys(files).map((path) => {
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    return { path, mode, content: mode === undefined ? null : readFileSync(path) };
  });
  for (const [path, content] of Object.entries(files)) write(path, content);
  try {
    return await work();
  } finally {
    for (const { path, content, mode } of saved) write(path, content, mode);
  }
}

/** The files with these faults, which must not overlap. */
export function faulty(faults: Replacement[]): Files {
  const files = [...grouped(faults, ({ path }) => path)].map(([path, own]) => {
    let source = plainText(readFileSync(path, "utf8"));
    for (const { start, end, text } of own.toSorted((a, b) => b.start - a.start))
      source = source.slice(0, start) + text + source.slice(end);
    return [path, source];
  });
  return Object.fromEntries(files);
}
