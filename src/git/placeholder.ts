import type { Stats } from "node:fs";

/** A sandbox covers some names with empty files that nobody may write, and leaves them if killed. */
export function isPlaceholder(file: Stats | undefined): boolean {
  return file !== undefined && file.isFile() && file.size === 0 && (file.mode & 0o222) === 0;
}
