// Reading a worktree by the names that git gives, which need not be UTF-8. No link is followed.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { decodeNames, encodeNames, hasRawBytes } from "../core/changes/raw-names";

/** A path as Node's file functions need it. */
export function onDisk(...parts: string[]): string | Buffer {
  const path = join(...parts);
  return hasRawBytes(path) ? Buffer.from(encodeNames(path)) : path;
}

/** Undefined if it is gone, or one of its folders has become a file. */
export function statsAt(...parts: string[]): Stats | undefined {
  try {
    return lstatSync(onDisk(...parts));
  } catch {
    return undefined;
  }
}

/** Empty if the folder cannot be read. */
export function namesIn(...parts: string[]): string[] {
  try {
    return readdirSync(onDisk(...parts), "buffer").map(decodeNames);
  } catch {
    return [];
  }
}
