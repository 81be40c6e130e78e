// Imports from folders that a veto may still remove.
import type { Codebase } from "../../code/codebase";
import { targetOf } from "../../code/map/links";
import { sourceEcosystem } from "../../code/places";
import { folderHolds } from "../../core/paths";
import type { Inspection } from "./inspection";
import type { FolderImport } from "./report";

async function specifiersIn(code: Codebase, path: string): Promise<string[]> {
  return ((await code.outline(path))?.imports ?? []).map(({ specifier }) => specifier);
}

/** An import that the file already had on trunk is not this change's doing. */
export async function importsFrom(
  { before, after, files }: Inspection,
  folders: string[] = [],
): Promise<FolderImport[]> {
  const sources = folders.length === 0 ? [] : files.filter(({ path }) => sourceEcosystem(path));
  const found = sources.map(async ({ path }) => {
    const [old, now] = await Promise.all([specifiersIn(before, path), specifiersIn(after, path)]);
    const added = now.filter((specifier) => !old.includes(specifier));
    const targets = await Promise.all(added.map((specifier) => targetOf(after, path, specifier)));
    return folders
      .filter((folder) => targets.some((target) => target && folderHolds(folder, target)))
      .map((folder) => ({ path, folder }));
  });
  return (await Promise.all(found)).flat();
}
