// New modules that only re-export.
import { conventions } from "../../code/ecosystems/catalogue";
import { sourceEcosystem } from "../../code/places";
import { nameOf, pathMatcher } from "../../core/paths";
import type { Inspection } from "./inspection";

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
