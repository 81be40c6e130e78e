// Swaps finished files into a checkout, and out again. A file is never half written there.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { shownName } from "../../core/changes/raw-names";
import { foldersOf } from "../../core/paths";
import { onDisk, statsAt } from "../disk";
import { ABSENT, isFileMode, SUBMODULE } from "../entry-changes";
import { filesAt } from "./overwrites";
import type { Journal, Plan } from "./journal";

/** Null for a folder or a missing file. */
export async function hashOf(...parts: string[]): Promise<string | null> {
  const [file, stats] = [onDisk(...parts), statsAt(...parts)];
  if (stats?.isSymbolicLink()) return `link ${fs.readlinkSync(file, "hex")}`;
  if (!stats?.isFile()) return null;
  const hash = createHash("sha256");
  await pipeline(fs.createReadStream(file), hash);
  return hash.digest("hex");
}

const draftOf = (file: string): string => join(dirname(file), ".millwright-draft");

/** A linked worktree may be on another disk than the git folder. */
function moveFile(source: string, target: string): void {
  const [from, to, draft] = [onDisk(source), onDisk(target), onDisk(draftOf(target))];
  try {
    return fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
  }
  try {
    if (statsAt(source)?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, "buffer"), draft);
    else fs.copyFileSync(from, draft);
    fs.renameSync(draft, to);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  fs.unlinkSync(from);
}

/** Innermost first, as far as they are empty. */
function removeEmpty(root: string, folders: string[]): void {
  try {
    for (const folder of folders.toReversed()) fs.rmdirSync(onDisk(root, folder));
  } catch {
    // It holds something, or it is gone already.
  }
}

/** False if something of the operator's is there, or in the place of one of its folders. */
function makeRoom(root: string, path: string): boolean {
  for (const folder of foldersOf(path)) {
    const stats = statsAt(root, folder);
    if (!stats) fs.mkdirSync(onDisk(root, folder));
    else if (!stats.isDirectory()) return false;
  }
  if (filesAt(root, path).length > 0) return false;
  if (statsAt(root, path)) fs.rmSync(onDisk(root, path), { recursive: true });
  return true;
}

/** Synchronous, so that nothing runs between the last check of the files and the swap. */
export function swapIn(journal: Journal, root: string, files: Plan["files"]): void {
  for (const [at, { path, oldMode, newMode }] of files.entries()) {
    if (isFileMode(oldMode) && statsAt(root, path)?.isDirectory() === false)
      moveFile(join(root, path), journal.oldFile(at));
    if (newMode === ABSENT)
      removeEmpty(root, [...foldersOf(path), ...(oldMode === SUBMODULE ? [path] : [])]);
  }
  for (const { path, newMode, hash } of files) {
    if (newMode === SUBMODULE && statsAt(journal.newFiles, path))
      fs.mkdirSync(onDisk(root, path), { recursive: true });
    // A sparse checkout does not have every file.
    if (hash === null) continue;
    if (!makeRoom(root, path))
      throw new Error(`Something of yours is in the way of ${shownName(path)}.`);
    moveFile(join(journal.newFiles, path), join(root, path));
  }
}

/**
 * Undoes as much of `swapIn` as was done, for the paths in `modesAtHead`. A file that the operator has
 * written since stays as it is.
 */
export async function swapOut(
  journal: Journal,
  root: string,
  files: Plan["files"],
  modesAtHead: Map<string, string>,
): Promise<void> {
  const undone = [...files.entries()].filter(([, { path }]) => modesAtHead.has(path));
  for (const [at, { path, oldMode, newMode, hash }] of undone) {
    const file = join(root, path);
    if (statsAt(draftOf(file))) fs.unlinkSync(onDisk(draftOf(file)));
    const hasLeft = !isFileMode(oldMode) || statsAt(journal.oldFile(at)) !== undefined;
    const wasPut = hash !== null && hasLeft && !statsAt(journal.newFiles, path);
    if (wasPut && (await hashOf(file)) === hash) fs.unlinkSync(onDisk(file));
    if (oldMode !== SUBMODULE && newMode === SUBMODULE) removeEmpty(root, [path]);
    if (oldMode === ABSENT) removeEmpty(root, foldersOf(path));
  }
  for (const [at, { path, oldMode }] of undone) {
    if (modesAtHead.get(path) === ABSENT) continue;
    if (oldMode === SUBMODULE && !statsAt(root, path) && makeRoom(root, path))
      fs.mkdirSync(onDisk(root, path));
    if (statsAt(journal.oldFile(at)) && makeRoom(root, path))
      moveFile(journal.oldFile(at), join(root, path));
  }
}
