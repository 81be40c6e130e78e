import type { Codebase } from "../../code/codebase";
import { conventions } from "../../code/ecosystems/catalogue";
import type { Manifest } from "../../code/manifests/manifest";
import type { Import } from "../../code/outline";
import { type Ecosystem, isSample, sourceEcosystem } from "../../code/places";
import type { Fact } from "../../core/decisions/facts";
import { folderHolds, foldersAbove } from "../../core/paths";
import { knownDependency, newDependency } from "./dependencies";
import type { Inspection } from "./inspection";

/** How many of trunk's files are searched for an import of the same package, nearest first. */
const MAX_SEARCHED = 500;

type Need = Import & { ecosystem: Ecosystem; path: string; name: string };

async function needsOf(code: Codebase, path: string): Promise<Need[]> {
  const ecosystem = sourceEcosystem(path);
  if (!ecosystem) return [];
  return ((await code.outline(path))?.imports ?? []).flatMap((found) => {
    const name = conventions[ecosystem].packageFor(found.specifier);
    return name === undefined ? [] : { ...found, ecosystem, path, name };
  });
}

const keyOf = ({ ecosystem, name, isOptional }: Need): string =>
  `${ecosystem} ${name} ${isOptional === true}`;

/** An optional import is no precedent for a required one. */
const isPrecedent = (old: Need, need: Need): boolean =>
  keyOf(old) === keyOf(need) || keyOf(old) === keyOf({ ...need, isOptional: false });

function isSupplied(
  manifests: Manifest[],
  { ecosystem, specifier }: Need,
  countsIndirect = false,
): boolean {
  const names = manifests.flatMap(({ name, importName, dependencies }) => [
    importName ?? name,
    ...dependencies
      .filter(({ isIndirect }) => countsIndirect || !isIndirect)
      .map((one) => one.alias ?? one.name),
  ]);
  return names.some((name) => name && conventions[ecosystem].provides(name, specifier));
}

/** For a package whose name differs from its import's, this is the only evidence. */
async function isUsedOnTrunk(before: Codebase, need: Need): Promise<boolean> {
  const sources = (await before.paths()).filter(
    (path) => sourceEcosystem(path) === need.ecosystem && !isSample(path),
  );
  const nearestFirst = foldersAbove(need.path).flatMap((folder) =>
    sources.filter((path) => folderHolds(folder, path)),
  );
  const word =
    /\w+/.exec(need.ecosystem === "python" ? need.specifier : need.name.replace(/.*\//, ""))?.[0] ??
    "";
  const usesIt = async (path: string): Promise<boolean> =>
    (await before.text(path))?.includes(word) === true &&
    (await needsOf(before, path)).some((old) => isPrecedent(old, need));
  const searched = [...new Set(nearestFirst)].slice(0, MAX_SEARCHED);
  return (await Promise.all(searched.map(usesIt))).includes(true);
}

async function factAbout(
  { before, after, files }: Inspection,
  need: Need,
): Promise<Fact | undefined> {
  const { ecosystem, path, name, specifier, line } = need;
  const above = await after.manifestsAbove(ecosystem, path);
  if (above.some(({ isUnreadable }) => isUnreadable) || isSupplied(above, need)) return undefined;
  if (await conventions[ecosystem].isOwn(after, path, specifier)) return undefined;
  // What the change declares is judged with its manifest.
  const paths = files.map((file) => file.path);
  const changed = await after.manifests(ecosystem, paths);
  const every = await after.everyManifest(ecosystem);
  const own = [...changed, ...every.filter(({ folder }) => folderHolds(folder, path))];
  if (isSupplied(own, need) || (await isUsedOnTrunk(before, need))) return undefined;

  const text = `${path} imports ${name}, which`;
  const packages = every.map((manifest) => ({ ...manifest, dependencies: [] }));
  if (isSupplied([...packages, ...(await before.everyManifest(ecosystem))], need, true)) {
    const undeclared = `${text} the project has but this package does not declare.`;
    return knownDependency(name, path, "undeclared", undeclared);
  }
  if (need.isOptional)
    return knownDependency(name, path, "optional", `${text} is optional and not declared.`);
  return newDependency(name, path, `${text} no manifest declares.`, line);
}

export async function inspectImports(inspection: Inspection): Promise<void> {
  const { before, after, files, report } = inspection;
  const paths = files.map(({ path }) => path).filter((path) => !isSample(path));
  const needsIn = async (code: Codebase): Promise<Need[]> =>
    (await Promise.all(paths.map((path) => needsOf(code, path)))).flat();
  const [old, now] = await Promise.all([needsIn(before), needsIn(after)]);
  const fresh = now.filter((need) => !old.some((one) => isPrecedent(one, need)));
  const distinct = new Map(fresh.toReversed().map((need) => [`${need.path} ${keyOf(need)}`, need]));
  const facts = await Promise.all(
    [...distinct.values()].toReversed().map((need) => factAbout(inspection, need)),
  );
  report.facts.push(...facts.filter((fact) => fact !== undefined));
}
