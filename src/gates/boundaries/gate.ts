import { type Fact, keyOf } from "../../core/decisions/facts";
import { plural } from "../../core/text";
import type { Gate } from "../gate";
import { findCrossings } from "./crossings";
import { foldersBuiltOn, withNewFolder } from "./new-folders";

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
