import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Of files, links and sockets. A folder counts as an entry with no bytes. */
export type DiskUse = { entries: number; kb: number };

function namesIn(folder: string) {
  try {
    return readdirSync(folder);
  } catch (error) {
    // Git packs objects in the background after some of the user's commits.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

/** All that is below the folders, but for the entries of theirs that `except` names. */
export function diskUse(folders: string[], except: string[] = []): DiskUse {
  const total = { entries: 0, kb: 0 };
  const add = (path: string) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    total.entries++;
    if (stats?.isDirectory()) for (const name of namesIn(path)) add(join(path, name));
    else total.kb += (stats?.size ?? 0) / 1024;
  };
  for (const folder of folders)
    for (const name of namesIn(folder)) if (!except.includes(name)) add(join(folder, name));
  return total;
}
