// Bugs that the simulation must catch, in the order of the promises that they break.
import type { Rule } from "./promises";
import type { Aim } from "./scenario";

export type PlantedBug = {
  name: string;
  file: string;
  sound: string;
  broken: string;
  /** The first is the one that it is planted for. Another may notice sooner. */
  breaks: [Rule, ...Rule[]];
  /** The kind of scenario in which it shows. */
  needs: Aim;
};

const SIDE_BY_SIDE: Aim = { concurrency: 3, approval: "ask", setup: "none", checks: ["test"] };
const QUICK: Aim = { approval: "auto", setup: "none", checks: ["test"] };

export const plantedBugs: PlantedBug[] = [
  {
    name: "keeping the edits of an agent that may only read",
    file: "src/engine/runs/agents.ts",
    sound: 'edits: role.access === "edit"',
    broken: "edits: true",
    breaks: ["engineApplies"],
    needs: { ...SIDE_BY_SIDE, task: { after: null }, fates: [{ reader: "meddles" }] },
  },
  {
    name: "landing a stack without checking it",
    file: "src/engine/landing/stack.ts",
    sound: "hasPassed ? entries.length : 0",
    broken: "entries.length",
    breaks: ["passedTree"],
    needs: { ...SIDE_BY_SIDE, task: { after: null } },
  },
  {
    name: "running checks on what an earlier check has left",
    file: "src/engine/worktrees/check-out.ts",
    sound: "saved?.restore(target)",
    broken: "void 0",
    breaks: ["passedTree"],
    needs: { ...QUICK, setup: "installs", fates: [{ check: "spoils" }] },
  },
  {
    name: "judging a task by the config of the branch that is checked out",
    file: "src/git/branch-folder.ts",
    sound: "current === branch",
    broken: "current",
    breaks: ["passedTree", "cheapFirst", "operatorObeyed"],
    needs: { ...QUICK, moves: [{ action: "switchBranch", waitsFor: "nothing" }] },
  },
  {
    name: "taking an approval that lists a finding",
    file: "src/gates/review/opinion.ts",
    sound: 'severity !== "style"',
    broken: 'verdict === "REVISE"',
    breaks: ["evidence"],
    needs: { ...QUICK, fates: [{ reader: "contradicts" }] },
  },
  {
    name: "paying a reviewer after the checks have failed",
    file: "src/engine/work/gates.ts",
    sound: 'outcome !== "failed"',
    broken: 'outcome !== "failed" || gate.name === "checks"',
    breaks: ["cheapFirst"],
    needs: { ...QUICK, fates: [{ builder: "buggy" }] },
  },
  {
    name: "blaming a change for one failure",
    file: "src/engine/runs/blame.ts",
    sound: "!flaky && confirmedFailure(runs)",
    broken: "firstFailed.failure",
    breaks: ["notItsFault"],
    needs: { ...QUICK, fates: [{ check: "flaky" }, {}, {}] },
  },
  {
    name: "choosing a reviewer of the builder's lineage",
    file: "src/core/capacity/admission.ts",
    sound: "request.builderLineages.includes",
    broken: "[].includes",
    breaks: ["otherJudge"],
    needs: QUICK,
  },
  {
    name: "moving trunk with no intent on record",
    file: "src/engine/landing/land.ts",
    sound: "intent: { trunk,",
    broken: "intent: null && { trunk,",
    breaks: ["doneFromGit"],
    needs: QUICK,
  },
  {
    name: "ignoring the intent after a crash",
    file: "src/engine/landing/merge-queue.ts",
    sound: "if (project.intent)",
    broken: "if (false)",
    breaks: ["nothingTwice", "doneFromGit", "progress", "nextStep"],
    needs: { ...QUICK, moves: [{ action: "crash", waitsFor: "trunkMoved", turns: 0 }] },
  },
  {
    name: "taking no snapshot of a lost builder",
    file: "src/engine/executors/local/collect.ts",
    sound: "if (session.edits &&",
    broken: 'if (session.edits && ending.outcome.kind !== "lost" &&',
    breaks: ["nothingLost"],
    needs: { ...QUICK, fates: [{ builder: "lost" }] },
  },
  {
    name: "overlooking source that an ignore rule hides",
    file: "src/git/snapshot.ts",
    sound: "hiddenSource(git,",
    broken: "((..._) => [])(git,",
    breaks: ["nothingLost"],
    needs: { ...QUICK, fates: [{ builder: "hides" }] },
  },
  {
    name: "dropping the operator's edits after a take-over",
    file: "src/engine/work/take-over/worktree.ts",
    sound: "tree === earlier.tree",
    broken: "true",
    breaks: ["nothingLost"],
    needs: { ...QUICK, features: ["takeOver"] },
  },
  {
    name: "moving only the ref under the operator's checkout",
    file: "src/git/move/move-trunk.ts",
    sound: "if (checkout) swapIn",
    broken: "if (false) swapIn",
    breaks: ["checkoutWhole"],
    needs: QUICK,
  },
  {
    name: "landing although the operator has just switched branch",
    file: "src/git/move/move-trunk.ts",
    sound: "!isAsSeen() || fingerprint(indexes) !== indexBefore",
    broken: "false",
    breaks: ["checkoutWhole"],
    needs: {
      ...QUICK,
      taskCount: 1,
      moves: [{ action: "switchBranch", waitsFor: "intent", turns: 0 }],
    },
  },
  {
    name: "firing a job again for the same night",
    file: "src/engine/schedule/scheduler.ts",
    sound: "job.timetable.next(nowMs)",
    broken: "nowMs + 5000",
    breaks: ["nothingTwice"],
    needs: { ...QUICK, features: ["jobs"], job: "reports" },
  },
  {
    name: "counting an unknown cost as zero",
    file: "src/core/capacity/cost.ts",
    sound: "cost.unknownSessions > 0 ? null :",
    broken: "",
    breaks: ["bounded"],
    needs: { ...QUICK, fates: [{ costUsd: null }] },
  },
  {
    name: "overlooking the money that running sessions hold",
    file: "src/core/capacity/budget.ts",
    sound: "if (!taken)",
    broken: "if (true)",
    breaks: ["bounded"],
    needs: {
      ...SIDE_BY_SIDE,
      features: ["budgets"],
      task: { after: null },
      fates: [{ turns: 30 }],
    },
  },
  {
    name: "checking a proposal that came from a proposal",
    file: "src/core/tasks/self-filed.ts",
    sound: "generation > 1",
    broken: "false",
    breaks: ["bounded"],
    needs: {
      ...QUICK,
      features: ["autoQueue"],
      taskCount: 1,
      moves: [{ action: "skipDay", waitsFor: "rest" }],
    },
  },
  {
    name: "keeping an evaluation's costs out of the ledger",
    file: "src/drills/spending.ts",
    sound: "|| isUpToDate",
    broken: "|| known",
    breaks: ["bounded"],
    needs: { ...QUICK, features: ["evaluation"], taskCount: 1 },
  },
  {
    name: "holding a task at its budget with no next step",
    file: "src/core/capacity/budget.ts",
    sound: "`${empty.raise}${refill}`",
    broken: '""',
    breaks: ["nextStep"],
    needs: { ...QUICK, features: ["budgets"], fates: [{ costUsd: 0.5 }] },
  },
  {
    name: "leaving landed work in place after a veto",
    file: "src/engine/api/commands/veto.ts",
    sound: "&& takeBack(",
    broken: "&& false && takeBack(",
    breaks: ["vetoUndoes"],
    needs: {
      ...QUICK,
      features: ["vetoes"],
      taskCount: 1,
      moves: [{ action: "veto", waitsFor: "landed", pick: 0 }],
    },
  },
  {
    name: "running a check outside the sandbox",
    file: "src/sessions/command-spec.ts",
    sound: "= confinement(",
    broken: "= setup === undefined ? null : confinement(",
    breaks: ["confined"],
    needs: QUICK,
  },
  {
    name: "letting a session read another project",
    file: "src/sessions/access/confinement.ts",
    sound: "host.projectFolders?.()",
    broken: "null",
    breaks: ["confined"],
    needs: { ...QUICK, features: ["projects"] },
  },
  {
    name: "landing a file that CI runs with no vote",
    file: "src/gates/auto-run/gate.ts",
    sound: '? "red"',
    broken: '? "yellow"',
    breaks: ["confined"],
    needs: { ...QUICK, features: ["autoRun"] },
  },
  {
    name: "calling a change proven whose test passes without it",
    file: "src/gates/proof/verdict.ts",
    sound: "if (evidence)",
    broken: "if (true)",
    breaks: ["proven"],
    needs: { ...QUICK, features: ["proofs"], task: { test: "idle" } },
  },
];
