// Finds the public modules that a change can affect, and compares them.
import type { Codebase } from "../../code/codebase";
import { conventions } from "../../code/ecosystems/catalogue";
import type { PublicModule } from "../../code/ecosystems/conventions";
import { type Module, namesOf } from "../../code/exports";
import { isOffered, withoutLines } from "../../code/outline";
import { type Ecosystem, joined, manifestEcosystem, sourceEcosystem } from "../../code/places";
import { folderOf, foldersAbove, pathMatcher } from "../../core/paths";
import { record, removed } from "./differences";
import { compareExports, type Comparison } from "./exports";
import type { Inspection } from "./inspection";
import { comparePool } from "./pools";

/** One public module, before and after, and the changed files that may affect it. */
type Entry = {
  ecosystem: Ecosystem;
  before: PublicModule[];
  after: PublicModule[];
  paths: Set<string>;
};

const GATHERERS: Record<Ecosystem, string[]> = {
  node: ["index.ts", "index.js"],
  python: ["__init__.py"],
  rust: ["lib.rs", "mod.rs"],
  go: [],
};

/** What a file exports. Most edits leave this alone, and then no other file needs reading. */
async function exportsKeyOf(code: Codebase, path: string): Promise<string | undefined> {
  if (manifestEcosystem(path)) {
    const { name, entries } = (await code.manifestAt(path)) ?? {};
    return JSON.stringify({ name, entries });
  }
  const { declarations, reexports, methods, listed } = (await code.outline(path)) ?? {};
  return withoutLines({ declarations, reexports, methods, listed });
}

async function declaredModules(
  code: Codebase,
  ecosystem: Ecosystem,
  path: string,
  patterns: string[],
): Promise<PublicModule[]> {
  const gatherers = foldersAbove(path).flatMap((folder) =>
    GATHERERS[ecosystem].map((name) => joined(folder, name)),
  );
  const files = [path, ...gatherers, ...patterns.map((pattern) => joined(pattern))]
    .filter(pathMatcher(patterns))
    .filter((file) => sourceEcosystem(file) === ecosystem);
  const modules = [...new Set(ecosystem === "go" ? files.map(folderOf) : files)];
  const found = await Promise.all(
    modules.map(async (module) => {
      const { bindings, unread } = await namesOf({ code, ecosystem, path: module });
      return bindings.size > 0 || unread !== ""
        ? { key: module, path: module, isPrivate: false }
        : [];
    }),
  );
  return found.flat();
}

/** The public modules, before and after, that a change to one file can affect. */
async function modulesReached(
  { before, after, rules }: Inspection,
  ecosystem: Ecosystem,
  path: string,
): Promise<PublicModule[][]> {
  const sides = [before, after];
  const [was, is] = await Promise.all(sides.map((code) => exportsKeyOf(code, path)));
  if (was === is) return [];
  const [old, now] = await Promise.all(sides.map((code) => code.packageOf(ecosystem, path)));
  if (now?.isUnreadable) return [];
  if (rules.public.length > 0)
    return Promise.all(sides.map((code) => declaredModules(code, ecosystem, path, rules.public)));

  // A file that moves between packages must not make either package look as if it had gone.
  const manifests = old?.folder === now?.folder ? [] : [old, now].flatMap((one) => one?.path ?? []);
  const modulesIn = async (code: Codebase): Promise<PublicModule[]> => {
    const asked = [path, ...manifests].map((one) =>
      conventions[ecosystem].publicModules(code, one),
    );
    return (await Promise.all(asked)).flat();
  };
  return Promise.all(sides.map(modulesIn));
}

async function entriesReached(inspection: Inspection): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  const reach = async (path: string): Promise<void> => {
    const ecosystem = manifestEcosystem(path) ?? sourceEcosystem(path);
    if (!ecosystem || !inspection.isProduct(path)) return;
    const [old = [], now = []] = await modulesReached(inspection, ecosystem, path);
    for (const module of [...old, ...now]) {
      const key = `${ecosystem} ${module.key}`;
      const entry = entries.get(key) ?? { ecosystem, before: [], after: [], paths: new Set() };
      entries.set(key, entry);
      entry.paths.add(path);
      const side = old.includes(module) ? entry.before : entry.after;
      if (!side.some((one) => one.path === module.path)) side.push(module);
    }
  };
  await Promise.all(inspection.files.map(({ path }) => reach(path)));
  return [...entries.values()];
}

async function compareMethods(
  { inspection, owners, isPrivate }: Comparison,
  { ecosystem, paths }: Entry,
): Promise<void> {
  await comparePool(inspection, {
    paths: [...paths].filter(sourceEcosystem),
    dialect: ecosystem,
    pick: ({ methods }) => methods,
    async standing({ name, path }) {
      // An exported macro is public wherever it lies.
      if (name.endsWith("!")) return { isPrivate };
      const ownerName = name.slice(0, name.indexOf("."));
      const owner = owners.get(ownerName);
      const neighbours = (await inspection.before.outline(path))?.declarations ?? [];
      const isNamesake =
        neighbours.some((one) => one.name === ownerName) && !owner?.paths.includes(path);
      return owner && !isNamesake ? { isPrivate, inherits: owner.inherits } : undefined;
    },
  });
}

async function compareEntry(inspection: Inspection, entry: Entry): Promise<void> {
  const { ecosystem } = entry;
  const { report } = inspection;
  const isPrivate = entry.before.every((module) => module.isPrivate);
  const comparison: Comparison = { inspection, isPrivate, seen: new Set(), owners: new Map() };
  const served = entry.after.flatMap(({ path }) => path ?? []);
  const afterAt = (path: string): Module => ({
    code: inspection.after,
    ecosystem,
    path,
  });
  if (entry.before.length === 0 && served[0] !== undefined)
    return compareExports(comparison, undefined, afterAt(served[0]));

  for (const { key, path } of entry.before) {
    if (path === undefined) {
      report.notVerified.push(
        `No source was found for the entry ${key}. Name it in boundaries.public.`,
      );
      continue;
    }
    const before = { code: inspection.before, ecosystem, path };
    const successor = served.includes(path) ? path : served[0];
    if (successor !== undefined) {
      await compareExports(comparison, before, afterAt(successor));
    } else if ([...(await namesOf(before)).bindings.values()].some(isOffered)) {
      const isStillThere = (await inspection.after.text(path)) !== undefined;
      const how = isStillThere ? `can no longer be imported as ${key}` : removed.how;
      record(report, { path: path || ".", name: "" }, isPrivate, [{ ...removed, how }]);
    }
  }
  if (served.length > 0) await compareMethods(comparison, entry);
}

export async function inspectInterfaces(inspection: Inspection): Promise<void> {
  const entries = await entriesReached(inspection);
  await Promise.all(entries.map((entry) => compareEntry(inspection, entry)));
}
