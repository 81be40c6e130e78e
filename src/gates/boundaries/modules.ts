// New packages, new modules that only re-export, and imports from folders that a veto may remove.
import type { Codebase } from "../../code/codebase";
import { conventions } from "../../code/ecosystems/catalogue";
import { targetOf } from "../../code/map/links";
import { joined, manifestEcosystem, sourceEcosystem } from "../../code/places";
import { folderHolds, nameOf, pathMatcher } from "../../core/paths";
import type { Inspection } from "./inspection";
import { floorOf, type FolderImport } from "./report";

export async function inspectPackages(inspection: Inspection): Promise<void> {
  const { before, after, files, rules, isProduct, report } = inspection;
  const deleted = files.filter(({ status }) => status === "deleted");
  const gone = await Promise.all(deleted.map(({ path }) => before.manifestAt(path)));
  for (const { path } of files) {
    const ecosystem = manifestEcosystem(path);
    const manifest = await after.manifestAt(path);
    if (!ecosystem || manifest?.name === undefined || manifest.folder === "") continue;
    const { name, folder } = manifest;
    const isDeclared = rules.folders.some((declared) => joined(declared) === folder);
    if (isDeclared || (await before.packageOf(ecosystem, path))?.folder === folder) continue;

    const moved = gone.find((other) => other?.name === name && name !== "");
    const text = moved
      ? `The package ${name} moves to ${folder}/.`
      : `${folder}/ is a new package.`;
    const floor = floorOf(!moved && isProduct(path));
    report.facts.push({ kind: "package", name: folder, floor, text, path });
  }
}

async function hasMoved({ before, files }: Inspection, path: string): Promise<boolean> {
  const gone = files.filter((one) => one.status === "deleted" && nameOf(one.path) === nameOf(path));
  const outlines = await Promise.all(gone.map((one) => before.outline(one.path)));
  return outlines.some((outline) => outline?.onlyReexports);
}

export async function inspectFacades(inspection: Inspection): Promise<void> {
  const { after, files, rules, isProduct, report } = inspection;
  const isDeclared = pathMatcher([...rules.entryPoints, ...rules.public]);
  for (const { path, status } of files) {
    const ecosystem = sourceEcosystem(path);
    if (!ecosystem || status !== "added" || !isProduct(path) || isDeclared(path)) continue;
    const outline = await after.outline(path);
    if (!outline?.onlyReexports || outline.unread !== undefined) continue;
    if (await conventions[ecosystem].isEntryPoint(after, path, outline)) continue;
    if (await hasMoved(inspection, path)) continue;
    const text = `${path} is a new module that only re-exports.`;
    report.facts.push({ kind: "facade", name: path, floor: "yellow", text, path });
  }
}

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
