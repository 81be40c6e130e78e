// How the entries of two trees differ, with names exact to the byte. Not every name is UTF-8.
import { sep } from "node:path";
import * as z from "zod";
import type { Git } from "./git";

export const ABSENT = "000000";
export const SUBMODULE = "160000";

export const entryChangeSchema = z.object({
  /** As git prints and reads it, in quotes if need be. */
  quoted: z.string(),
  oldMode: z.string(),
  oldId: z.string(),
  newMode: z.string(),
  newId: z.string(),
});
export type EntryChange = z.infer<typeof entryChangeSchema>;

/** A path from the top of a checkout, with one character for each byte. */
export type RawPath = string;

export const QUOTED_PATHS = { config: ["core.quotePath=true"] };

const ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

export function unquote(quoted: string): RawPath {
  if (!quoted.startsWith('"')) return quoted;
  return quoted.slice(1, -1).replaceAll(/\\(\d{3}|.)/g, (_, escape: string) => {
    const code = escape.length === 3 ? Number.parseInt(escape, 8) : ESCAPES[escape];
    return code === undefined ? escape : String.fromCharCode(code);
  });
}

export const shownPath = (path: RawPath): string => Buffer.from(path, "latin1").toString();

export function fileIn(folder: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(folder + sep), Buffer.from(path, "latin1")]);
}

/** Outermost first. */
export function foldersOf(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export const isFileMode = (mode: string): boolean => mode !== ABSENT && mode !== SUBMODULE;

/** From one commit to another, or with no `to` to the index. */
export async function entryChanges(git: Git, from: string, to?: string): Promise<EntryChange[]> {
  const [command, sides] = to
    ? ["diff-tree", ["-r", from, to]]
    : ["diff-index", ["--cached", from]];
  const args = [command, "--raw", "--no-renames", "--ignore-submodules=none", ...sides, "--"];
  return (await git.lines(args, QUOTED_PATHS)).map((line) => {
    const [facts = "", quoted = ""] = line.split("\t");
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = facts.slice(":".length).split(" ");
    return { quoted, oldMode, oldId, newMode, newId };
  });
}
