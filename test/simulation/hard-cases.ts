// What the seeds must come to, or they would pass and prove little. Each is a line of the report,
// with a kind of scenario that often reaches it.
import type { Feature } from "./features";
import type { Aim, Fate, Move } from "./scenario";

const sometimes = (fate: Partial<Fate>): Aim => ({ taskCount: 1, fates: [fate, {}] });

const after = (...moves: Partial<Move>[]): Aim => ({
  approval: "auto",
  taskCount: 1,
  moves: moves.map((move) => ({ waitsFor: "nothing", turns: 0, ...move })),
});

const sideBySide = (kind: "plain" | "appends" | "claims"): Aim => ({
  concurrency: 3,
  approval: "ask",
  task: { kind, after: null },
});

const playing = (feature: Feature, more: Aim = {}): Aim => ({
  features: [feature],
  taskCount: 1,
  ...more,
});

const faultCases: Record<string, Aim> = {
  "crash while moving trunk": after({ action: "crash", waitsFor: "trunkMoved" }),
  "session never started": after({ action: "crashAtWrite", pick: 23 }),
  "landed together": sideBySide("plain"),
  "conflict resolved": { ...sideBySide("appends"), merging: "text" },
  "dropped side redone": { ...sideBySide("appends"), merging: "-merge" },
  "broke only together": sideBySide("claims"),
  "builder lost": sometimes({ builder: "lost" }),
  "builder stopped": after({ action: "cancel", waitsFor: "builder" }),
  "builder markers": sometimes({ builder: "markers" }),
  "builder commits": sometimes({ builder: "commits" }),
  "builder hides": sometimes({ builder: "hides" }),
  "reviewer meddles": sometimes({ reader: "meddles" }),
  "check flaky": sometimes({ check: "flaky" }),
  "check spoils": sometimes({ check: "spoils" }),
  "check offline": sometimes({ check: "offline" }),
  "check lost": sometimes({ check: "lost" }),
  "check without its service": after({ action: "toggleService" }),
  "disk full while landing": after({ action: "toggleDisk" }),
  "operator drops a commit": after({ action: "commit" }, { action: "dropCommit" }),
  "operator collects garbage": after({ action: "collectGarbage" }),
  "operator uses another home": after({ action: "useOtherHome" }),
  "operator amends": after({ action: "amend" }),
  "operator edits": after({ action: "edit" }),
  "operator leaves trunk": after({ action: "switchBranch" }),
  "vote on a red ballot": { taskCount: 1, approval: "ask" },
  "clock jumps back": after({ action: "jumpClock", pick: 0 }),
};

/** What shows that a feature was played to its end, and not only chosen. */
export const casesOfFeature: Record<Feature, Record<string, Aim>> = {
  vetoes: {
    "veto before landing": playing("vetoes"),
    "veto after landing": playing("vetoes"),
    "landed a rework": playing("vetoes"),
  },
  undo: {
    "landed a revert": playing("undo"),
    "revert finished by a builder": {
      task: { kind: "appends" },
      moves: [{ action: "undo", waitsFor: "rest", pick: 1 }],
    },
  },
  plans: { "landed a part of a plan": playing("plans") },
  items: { "reconciler good": playing("items") },
  autoQueue: {
    "landed a proposal": playing("autoQueue"),
    "proposal from a proposal": playing("autoQueue"),
  },
  jobs: { "landed a job's run": playing("jobs", { job: "lands" }) },
  budgets: {
    "task held by its own budget": playing("budgets", { fates: [{ reader: "revises" }, {}] }),
    "task held by budget.dailyUsd": { features: ["budgets"], fates: [{ costUsd: 0.5 }] },
  },
  takeOver: { "landed edits by hand": playing("takeOver") },
  branches: { "landed on a second branch": playing("branches", { task: { place: 2 } }) },
  projects: { "landed in a second project": playing("projects", { task: { place: 1 } }) },
  submit: { "landed a submitted branch": playing("submit") },
  proofs: {
    "landed proven": playing("proofs", { task: { test: "strong" } }),
    "landed unproven": playing("proofs", { task: { test: "idle" } }),
  },
  autoRun: { "landed a file that CI runs": playing("autoRun") },
  evaluation: {
    "evaluation finished": playing("evaluation"),
    "evaluation stopped": playing("evaluation"),
  },
};

export const hardCases: Record<string, Aim> = Object.assign(
  {},
  faultCases,
  ...Object.values(casesOfFeature),
);
