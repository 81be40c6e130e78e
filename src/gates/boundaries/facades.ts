// New modules that only re-export.
import { conventions } from "../../code/ecosystems/catalogue";
import { sourceEcosystem } from "../../code/places";
import { pathMatcher } from "../../core/paths";
import type { Inspection } from "./inspection";

export async function inspectFacades(inspection: Inspection): Promise<void> {
  const { after, files, rules, isProduct, report } = inspection;
  const isDeclared = pathMatcher([...rules.entryPoints, ...rules.public]);
  for (const { path, status } of files) {
    const ecosystem = sourceEcosystem(path);
    if (!ecosystem || status !== "added" || !isProduct(path) || isDeclared(path)) continue;
    const outline = await after.outline(path);
    if (!outline?.onlyReexports || outline.unread !== undefined) continue;
    if (await conventions[ecosystem].isEntryPoint(after, path, outline)) continue;
    const text = `${path} is a new module that only re-exports.`;
    report.facts.push({ kind: "facade", name: path, floor: "yellow", text, path });
  }
}
