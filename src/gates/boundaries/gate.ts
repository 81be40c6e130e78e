import type { ChangedFile } from "../../core/changes/diff";
import type { Tree } from "../../core/changes/tree";
import { type Fact, keyOf } from "../../core/decisions/facts";
import { union } from "../../core/decisions/roll-up";
import { folderHolds, folderOf, foldersAbove, nameOf } from "../../core/paths";
import { plural } from "../../core/text";
import type { Gate } from "../gate";
import { findCrossings } from "./crossings";
import type { FolderImport } from "./report";

/** Names the highest folder that trunk lacks, if the fact is about that one or one inside it. */
async function withNewFolder(before: Tree, fact: Fact): Promise<Fact> {
  if (fact.kind !== "package") return fact;
  const around = foldersAbove(fact.path ?? "").filter((one) => one && folderHolds(one, fact.name));
  for (const folder of around.toReversed()) {
    const siblings = await before.list(folderOf(folder));
    if (!siblings.includes(`${nameOf(folder)}/`)) return { ...fact, folder };
  }
  return fact;
}

/** The facts of the folders that the change writes in or imports from. */
function foldersBuiltOn(unsettled: Fact[], files: ChangedFile[], imports: FolderImport[]): Fact[] {
  return union(unsettled).flatMap((fact) => {
    const { folder } = fact;
    if (folder === undefined) return [];
    const file =
      files.find(({ path, status }) => status !== "deleted" && folderHolds(folder, path)) ??
      imports.find((one) => one.folder === folder);
    return file ? { ...fact, path: file.path } : [];
  });
}

export const boundaries: Gate<"boundaries"> = {
  name: "boundaries",
  async judge({ before, after, diff, rules, dist, assignment }) {
    const files = (await diff()).map(({ path, status }) => ({ path, status }));
    const { unsettledFolders = [] } = assignment;
    const { facts, folderImports, ...notes } = await findCrossings({
      before,
      after,
      files,
      rules: { boundaries: rules.boundaries, tests: rules.tests },
      dist,
      watchedFolders: unsettledFolders.flatMap(({ folder }) => folder ?? []),
    });
    const own = await Promise.all(facts.map((fact) => withNewFolder(before, fact)));
    const followed = foldersBuiltOn(unsettledFolders, files, folderImports);
    const isOwn = (fact: Fact): boolean => own.some((one) => keyOf(one) === keyOf(fact));
    const [first, ...rest] = [...own, ...followed.filter((fact) => !isOwn(fact))];
    if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
    return { kind: "passed", examined: [plural(files.length, "file")], ...notes };
  },
};
