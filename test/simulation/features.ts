// The features that a seed may play, and the moves that each adds to the operator's.
export type Moment =
  | "nothing"
  | "builder"
  | "mergeQueue"
  | "intent"
  | "trunkMoved"
  | "landed"
  | "yellowBallot"
  | "worktreeLent"
  | "rest";

/** One with no moves acts through the config, the settings or the builders. */
export const movesOfFeature = {
  vetoes: [
    { action: "veto", waitsFor: "yellowBallot" },
    { action: "veto", waitsFor: "landed" },
  ],
  undo: [{ action: "undo", waitsFor: "landed" }],
  plans: [{ action: "askForPlan", waitsFor: "nothing" }],
  items: [{ action: "askForSurvey", waitsFor: "nothing" }],
  autoQueue: [],
  jobs: [
    { action: "skipDay", waitsFor: "nothing" },
    { action: "skipDay", waitsFor: "nothing" },
  ],
  budgets: [{ action: "raiseBudgets", waitsFor: "nothing" }],
  takeOver: [
    { action: "takeOver", waitsFor: "builder" },
    { action: "editByHand", waitsFor: "worktreeLent" },
    { action: "handBack", waitsFor: "nothing" },
  ],
  branches: [],
  projects: [],
  submit: [{ action: "submit", waitsFor: "nothing" }],
  proofs: [],
  autoRun: [],
  evaluation: [],
} as const satisfies Record<string, { action: string; waitsFor: Moment }[]>;

export type Feature = keyof typeof movesOfFeature;
export type FeatureAction = (typeof movesOfFeature)[Feature][number]["action"];

/** Each of these brings about a task's worth of work of its own. */
export const filingFeatures: Feature[] = [
  "undo",
  "plans",
  "autoQueue",
  "jobs",
  "submit",
  "evaluation",
];

export const features = Object.keys(movesOfFeature) as Feature[];
