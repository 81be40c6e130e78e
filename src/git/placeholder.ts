import type { Stats } from "node:fs";
import { isDependencyFile } from "../core/changes/dependency-files";

/** Tools' settings, and at the top the names that would make the folder look like a git folder. */
const COVERED_NAME = /(^|\/)\.(?!(git)?keep$)|^[^/.]+$/;

/** A sandbox covers some names with empty files that nobody may write, and leaves them if killed. */
export function isPlaceholder(path: string, file: Stats | undefined): boolean {
  if (!file?.isFile() || file.size > 0 || (file.mode & 0o222) !== 0) return false;
  return COVERED_NAME.test(path) || isDependencyFile(path);
}
