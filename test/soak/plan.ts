// What each of the soak's tasks is to go through.

export const PROJECTS = ["shop", "stock", "billing"];

/** Its length shares no factor with the number of projects, so each project gets every kind. */
const CYCLE = [
  "plain",
  "failing",
  "plain",
  "voted",
  "plain",
  "plain",
  "conflicting",
  "plain",
  "undone",
  "plain",
  "plain",
  "cancelled",
  "plain",
  "plain",
  "revised",
  "plain",
  "plain",
  "reworked",
  "plain",
  "plain",
] as const;

export type Kind = (typeof CYCLE)[number];

export const FEWEST_TASKS = CYCLE.length;

export const SECOND_ROUND: Kind[] = ["failing", "revised", "conflicting"];

/** A task adds one module, which `part` numbers. */
export type Planned = { part: number; kind: Kind };

export function planned(part: number): Planned {
  return { part, kind: CYCLE[part % CYCLE.length] ?? "plain" };
}

/** The task's description, which the agent finds in its prompt. */
export const bodyOf = ({ part, kind }: Planned) => `soak-plan ${kind} ${part}`;

/** The files that its commit must change, in git's order. */
export function filesOf({ part, kind }: Planned) {
  return [
    ...(kind === "voted" ? [".github/workflows/ci.yml"] : []),
    ...(kind === "conflicting" ? ["CHANGES.md"] : []),
    `src/part-${part}.js`,
    `test/part-${part}.test.js`,
  ];
}
