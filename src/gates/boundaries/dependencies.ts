import type { Codebase } from "../../code/codebase";
import { typedBy } from "../../code/ecosystems/node";
import type { Dependency, Manifest } from "../../code/manifests/manifest";
import { type Ecosystem, isSample, manifestEcosystem } from "../../code/places";
import type { Fact } from "../../core/decisions/facts";
import type { Inspection } from "./inspection";

const direct = (manifests: (Manifest | undefined)[]): Dependency[] =>
  manifests
    .flatMap((manifest) => manifest?.dependencies ?? [])
    .filter(({ isIndirect }) => !isIndirect);

export function newDependency(name: string, path: string, text: string, line?: number): Fact {
  return { kind: "dependency", name, floor: "red", text, path, line };
}

/** A dependency that the repository already has. */
export function knownDependency(name: string, path: string, detail: string, text: string): Fact {
  return { kind: "dependency", name, detail, floor: "yellow", text, path };
}

/** The part of a version that changes when a release breaks things, or the address of a source. */
function lineageOf({ version }: Dependency): string | undefined {
  if (/[/\\]/.test(version)) return version.replace(/([#@][^/]*| v\d.*)$/, "");
  const major = /^[\s^~=>v(]*(\d+)/.exec(version)?.[1];
  return major && `version ${major}`;
}

function inspectBumps(
  { report }: Inspection,
  path: string,
  old: Dependency[],
  now: Dependency[],
): void {
  for (const dependency of now) {
    const { name, version, isLink } = dependency;
    const earlier = old.filter((one) => one.name === name);
    if (earlier.length === 0 || isLink || earlier.some((one) => one.version === version)) continue;
    report.counted.push({ of: "dependencies", how: "changed", name });
    const lineage = lineageOf(dependency);
    const isFirstBound = lineage?.startsWith("version ") && !earlier.some(lineageOf);
    if (lineage && !isFirstBound && earlier.every((one) => lineageOf(one) !== lineage))
      report.facts.push(knownDependency(name, path, lineage, `${name} moves to ${lineage}.`));
  }
}

async function isTypesOfDeclared(
  after: Codebase,
  ecosystem: Ecosystem,
  path: string,
  name: string,
): Promise<boolean> {
  const typed = typedBy(name) ?? /^types-(.+)/.exec(name)?.[1];
  if (typed === undefined) return false;
  const declared = direct(await after.manifestsAbove(ecosystem, path));
  return typed === "node" || declared.some((one) => one.name === typed);
}

async function factAbout(
  { before, after, files }: Inspection,
  ecosystem: Ecosystem,
  path: string,
  { name, isLink }: Dependency,
): Promise<Fact | undefined> {
  const isIt = (one: { name?: string }): boolean => one.name === name;
  // It has moved from another manifest, or the workspace's own already has it.
  const changed = await before.manifests(
    ecosystem,
    files.map((file) => file.path),
  );
  const nearby = [...changed, ...(await before.manifestsAbove(ecosystem, path))];
  if (isLink || direct(nearby).some(isIt) || nearby.some(isIt)) return undefined;
  if (await isTypesOfDeclared(after, ecosystem, path, name)) return undefined;

  if ((await after.everyManifest(ecosystem)).some(isIt)) return undefined;
  const user = (await before.everyManifest(ecosystem)).find(({ dependencies }) =>
    dependencies.some(isIt),
  );
  if (user)
    return knownDependency(
      name,
      path,
      `in ${path}`,
      `${path} now declares ${name}, which the project already installs.`,
    );
  if (isSample(path))
    return knownDependency(name, path, `in ${path}`, `A sample, ${path}, adds ${name}.`);
  return newDependency(name, path, `${name} is a new dependency in ${path}.`);
}

async function inspectManifest(
  inspection: Inspection,
  ecosystem: Ecosystem,
  path: string,
): Promise<void> {
  const { before, after, report } = inspection;
  const [was, is] = await Promise.all([before.manifestAt(path), after.manifestAt(path)]);
  if (is?.isUnreadable) return;
  const [old, now] = [direct([was]), direct([is])];
  const missingFrom = (others: Dependency[]) => (one: Dependency) =>
    !others.some(({ name }) => name === one.name);
  for (const { name, isLink } of old.filter(missingFrom(now)))
    if (!isLink) report.counted.push({ of: "dependencies", how: "removed", name });
  inspectBumps(inspection, path, old, now);

  for (const dependency of now.filter(missingFrom(old))) {
    if (!dependency.isLink)
      report.counted.push({ of: "dependencies", how: "added", name: dependency.name });
    const fact = await factAbout(inspection, ecosystem, path, dependency);
    if (fact) report.facts.push(fact);
  }
}

export async function inspectDependencies(inspection: Inspection): Promise<void> {
  for (const { path } of inspection.files) {
    const ecosystem = manifestEcosystem(path);
    if (ecosystem) await inspectManifest(inspection, ecosystem, path);
  }
}
