import { joined, manifestEcosystem } from "../../code/places";
import type { Inspection } from "./inspection";
import { floorOf } from "./report";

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
    report.facts.push({
      kind: "package",
      name: folder,
      floor: floorOf(!moved && isProduct(path)),
      text,
      path,
    });
  }
}
