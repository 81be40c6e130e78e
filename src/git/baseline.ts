// What a worktree held beyond its commit when a session got it. A snapshot is compared with this.
import { createHash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import {
  ambiguousFolderOf,
  folderOf,
  isOutputFolder,
  mayBeModuleFolder,
  TOOLS_MARKS,
} from "../core/changes/build-output";
import { mayBeWritten } from "../core/changes/written-files";
import { namesIn, onDisk, statsAt } from "./disk";

/** A folder with more files than this is an install or a data set, and is not read. */
const MAX_FILES = 2000;
const MAX_TEXT_BYTES = 1_000_000;

const submoduleSchema = z.object({
  path: z.string(),
  pinned: z.string(),
  /** Its files were written out from the operator's clone. */
  isFilled: z.boolean(),
});
export type Submodule = z.infer<typeof submoduleSchema>;

const baselineSchema = z.object({
  /** Parents come before nested submodules. */
  submodules: z.array(submoduleSchema),
  /** The files that set-up made and that could be mistaken for source. */
  made: z.array(z.string()),
  /** The digest of each copied text file. */
  copies: z.array(z.tuple([z.string(), z.string()])),
  /** Ignored source that a snapshot added to the index, and that one taken after a crash would miss. */
  hidden: z.array(z.string()).optional(),
  /** When it was first written, by the disk's clock. */
  atMs: z.number().optional(),
});
export type Baseline = z.infer<typeof baselineSchema>;

const fileIn = (gitDir: string): string => join(gitDir, "millwright-baseline");

export function writeBaseline(gitDir: string, baseline: Baseline): void {
  writeFileSync(fileIn(gitDir), JSON.stringify(baseline));
}

/** Undefined for a worktree that an earlier release handed over. */
export function readBaseline(gitDir: string): (Baseline & { atMs: number }) | undefined {
  try {
    const baseline = baselineSchema.parse(JSON.parse(readFileSync(fileIn(gitDir), "utf8")));
    return { ...baseline, atMs: baseline.atMs ?? statSync(fileIn(gitDir)).mtimeMs };
  } catch {
    return undefined;
  }
}

/** The files and links at or under `place`, except those that are clearly generated. It skips installs. */
export function possibleSource(root: string, place: string): string[] {
  const files: string[] = [];
  const waiting = [place];
  for (const path of waiting) {
    const stats = statsAt(root, path);
    if (stats?.isDirectory()) {
      const names = isOutputFolder(path) && !mayBeModuleFolder(path) ? [] : namesIn(root, path);
      if (waiting.length + names.length > MAX_FILES) return [];
      if (!names.some((name) => TOOLS_MARKS.includes(name)))
        waiting.push(...names.map((name) => `${path}/${name}`));
    } else if (stats?.isFile() || (stats?.isSymbolicLink() && !isOutputFolder(path))) {
      if (mayBeWritten(path)) files.push(path);
    }
  }
  return files;
}

/** The files at or under `place` that only a folder such as `tmp` or `src/gen` makes look like output. */
export function ambiguousFiles(root: string, place: string): string[] {
  const files: string[] = [];
  const waiting = [place];
  for (const path of waiting) {
    const stats = statsAt(root, path);
    if (stats?.isFile() && ambiguousFolderOf(folderOf(path))) files.push(path);
    if (!stats?.isDirectory() || (isOutputFolder(path) && !ambiguousFolderOf(path))) continue;
    const names = namesIn(root, path);
    // A fixture may lie beside a large cache, so only the cache is passed over.
    if (
      waiting.length + names.length <= MAX_FILES &&
      !names.some((name) => TOOLS_MARKS.includes(name))
    )
      waiting.push(...names.map((name) => `${path}/${name}`));
  }
  return files;
}

/** Undefined for a file that is gone, large or binary, and for a link. */
export function textAt(root: string, path: string): string | undefined {
  const stats = statsAt(root, path);
  if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) return undefined;
  const bytes = readFileSync(onDisk(root, path));
  return bytes.includes(0) ? undefined : bytes.toString();
}

export function textDigest(root: string, path: string): string | undefined {
  const text = textAt(root, path);
  return text === undefined ? undefined : createHash("sha256").update(text).digest("hex");
}
