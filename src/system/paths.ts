import { realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";

/** With every link followed, as far as the path exists. */
export function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}

/** A folder is within itself. */
export function isWithin(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => `${path}${sep}`.startsWith(join(folder, sep)));
}
