// Puts finished files into a checkout, and takes them out again. A file is never half written there.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { sep } from "node:path";
import { pipeline } from "node:stream/promises";
import {
  ABSENT,
  fileIn,
  foldersOf,
  isFileMode,
  type RawPath,
  SUBMODULE,
  unquote,
} from "../entry-changes";
import { filesAt, statOf } from "./in-the-way";
import type { Journal, Plan } from "./journal";

/** Null for a folder, and for nothing. */
export async function hashOf(path: Buffer | string): Promise<string | null> {
  const file = Buffer.from(path);
  const stats = statOf(file);
  if (stats?.isSymbolicLink()) return `link ${fs.readlinkSync(file, "hex")}`;
  if (!stats?.isFile()) return null;
  const hash = createHash("sha256");
  await pipeline(fs.createReadStream(file), hash);
  return hash.digest("hex");
}

function draftOf(file: Buffer): Buffer {
  const folderEnd = Math.max(file.lastIndexOf("/"), file.lastIndexOf(sep)) + 1;
  return Buffer.concat([file.subarray(0, folderEnd), Buffer.from(".millwright-draft")]);
}

/** A linked worktree may be on another disk than the git folder. */
function moveFile(from: Buffer, to: Buffer): void {
  try {
    return fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
  }
  const draft = draftOf(to);
  try {
    if (statOf(from)?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, "buffer"), draft);
    else fs.copyFileSync(from, draft);
    fs.renameSync(draft, to);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  fs.unlinkSync(from);
}

/** Innermost first, as far as they are empty. */
function removeEmpty(root: string, folders: RawPath[]): void {
  try {
    for (const folder of folders.toReversed()) fs.rmdirSync(fileIn(root, folder));
  } catch {
    // It holds something, or it is gone already.
  }
}

/** False if something of the operator's is there, or in the place of one of its folders. */
function makeRoom(root: string, path: RawPath): boolean {
  for (const folder of foldersOf(path)) {
    const stats = statOf(fileIn(root, folder));
    if (!stats) fs.mkdirSync(fileIn(root, folder));
    else if (!stats.isDirectory()) return false;
  }
  if (filesAt(root, path).length > 0) return false;
  if (statOf(fileIn(root, path))) fs.rmSync(fileIn(root, path), { recursive: true });
  return true;
}

/** It does not await, so that nothing comes between the last look at the files and this. */
export function swapIn(journal: Journal, root: string, files: Plan["files"]): void {
  for (const [at, { quoted, oldMode, newMode }] of files.entries()) {
    const path = unquote(quoted);
    if (isFileMode(oldMode) && statOf(fileIn(root, path))?.isDirectory() === false)
      moveFile(fileIn(root, path), journal.oldFile(at));
    if (newMode === ABSENT)
      removeEmpty(root, [...foldersOf(path), ...(oldMode === SUBMODULE ? [path] : [])]);
  }
  for (const { quoted, newMode, hash } of files) {
    const path = unquote(quoted);
    if (newMode === SUBMODULE && statOf(fileIn(journal.newFiles, path)))
      fs.mkdirSync(fileIn(root, path), { recursive: true });
    // A sparse checkout does not have every file.
    if (hash === null) continue;
    if (!makeRoom(root, path)) throw new Error(`Something of yours is in the way of ${quoted}.`);
    moveFile(fileIn(journal.newFiles, path), fileIn(root, path));
  }
}

/**
 * Takes back as much of `swapIn` as was done, for the paths in `modesAtHead`. A file that the
 * operator has written since stays as it is.
 */
export async function swapOut(
  journal: Journal,
  root: string,
  files: Plan["files"],
  modesAtHead: Map<string, string>,
): Promise<void> {
  const undone = [...files.entries()].filter(([, { quoted }]) => modesAtHead.has(quoted));
  for (const [at, { quoted, oldMode, newMode, hash }] of undone) {
    const path = unquote(quoted);
    const file = fileIn(root, path);
    if (statOf(draftOf(file))) fs.unlinkSync(draftOf(file));
    const hasLeft = !isFileMode(oldMode) || statOf(journal.oldFile(at)) !== undefined;
    const wasPut = hash !== null && hasLeft && !statOf(fileIn(journal.newFiles, path));
    if (wasPut && (await hashOf(file)) === hash) fs.unlinkSync(file);
    if (oldMode !== SUBMODULE && newMode === SUBMODULE) removeEmpty(root, [path]);
    if (oldMode === ABSENT) removeEmpty(root, foldersOf(path));
  }
  for (const [at, { quoted, oldMode }] of undone) {
    const path = unquote(quoted);
    if (modesAtHead.get(quoted) === ABSENT) continue;
    if (oldMode === SUBMODULE && !statOf(fileIn(root, path)) && makeRoom(root, path))
      fs.mkdirSync(fileIn(root, path));
    if (statOf(journal.oldFile(at)) && makeRoom(root, path))
      moveFile(journal.oldFile(at), fileIn(root, path));
  }
}
