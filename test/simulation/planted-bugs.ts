// Bugs that the simulation must catch. Each is planted as the worker is bundled, never on disk.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { checkout } from "../support/machine";
import type { PromiseName } from "./promises";

type PlantedBug = {
  name: string;
  file: string;
  sound: string;
  broken: string;
  breaks: PromiseName[];
  /** Where the search starts, which only saves time. A change to the engine may shift the catch. */
  firstSeed: number;
};

export const plantedBugs: PlantedBug[] = [
  {
    name: "landing a stack without checking it",
    file: "src/engine/landing/stack.ts",
    sound: "good: hasPassed ? entries.length : 0",
    broken: "good: entries.length",
    breaks: ["passedTree"],
    firstSeed: 1,
  },
  {
    name: "moving trunk with no intent on record",
    file: "src/engine/landing/land.ts",
    sound: "{ intent: { trunk,",
    broken: "{ intent: null && { trunk,",
    breaks: ["doneFromGit"],
    firstSeed: 1,
  },
  {
    name: "ignoring the intent after a crash",
    file: "src/engine/landing/merge-queue.ts",
    sound: "if (project.intent) return settleIntent(context, projectId);",
    broken: "",
    breaks: ["nothingTwice", "doneFromGit", "progress"],
    firstSeed: 77,
  },
  {
    name: "taking no snapshot of a lost builder",
    file: "src/engine/executors/local/collect.ts",
    sound: "if (session.edits &&",
    broken: 'if (session.edits && ending.outcome.kind !== "lost" &&',
    breaks: ["nothingLost"],
    firstSeed: 24,
  },
  {
    name: "moving only the ref under the operator's checkout",
    file: "src/engine/landing/land.ts",
    sound: "const { checkout, changes, areUntouched } = clearance;",
    broken: "const { changes, areUntouched } = clearance, checkout = undefined;",
    breaks: ["checkoutWhole"],
    firstSeed: 1,
  },
  {
    name: "landing although the operator has just switched branch",
    file: "src/git/move/move-trunk.ts",
    sound: "!isAsSeen() || fingerprint(indexes) !== indexBefore",
    broken: "false",
    breaks: ["checkoutWhole"],
    firstSeed: 391,
  },
  {
    name: "running checks on what an earlier check has left",
    file: "src/engine/worktrees/check-out.ts",
    sound: "await saved?.restore(target)",
    broken: "void 0",
    breaks: ["passedTree"],
    firstSeed: 10,
  },
  {
    name: "judging a task by the config of the branch that is checked out",
    file: "src/git/branch-folder.ts",
    sound: "if (current === branch) return root;",
    broken: "if (current) return root;",
    breaks: ["passedTree", "cheapFirst", "operatorObeyed"],
    firstSeed: 3,
  },
  {
    name: "blaming a change for one failure",
    file: "src/engine/runs/blame.ts",
    sound: "!flaky && confirmedFailure(runs)",
    broken: "firstFailed.failure",
    breaks: ["notItsFault"],
    firstSeed: 2,
  },
  {
    name: "overlooking source that an ignore rule hides",
    file: "src/git/snapshot.ts",
    sound: "hiddenSource(git, { base, tree, excludes, isNew })",
    broken: "[]",
    breaks: ["nothingLost"],
    firstSeed: 29,
  },
  {
    name: "counting an unknown cost as zero",
    file: "src/core/capacity/cost.ts",
    sound: "cost.unknownSessions > 0 ? null : cost.usd",
    broken: "cost.usd",
    breaks: ["bounded"],
    firstSeed: 1,
  },
];

/** Throws unless the sound text is in the file exactly once. */
export function planting({ file, sound, broken }: PlantedBug): Plugin {
  const path = join(checkout, file);
  const parts = readFileSync(path, "utf8").split(sound);
  if (parts.length !== 2) {
    throw new Error(`${file} has "${sound}" ${parts.length - 1} times. Plant the bug afresh.`);
  }
  const planted = { contents: parts.join(broken), loader: "ts" } as const;
  return {
    name: "planted-bug",
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, (module) => (module.path === path ? planted : undefined)),
  };
}
