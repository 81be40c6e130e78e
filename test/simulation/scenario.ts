// Everything that a seed decides.
import fc from "fast-check";

type Drawn<Source> = Source extends fc.Arbitrary<infer Value> ? Value : never;

const between = (min: number, max: number) => fc.integer({ min, max });

/** Shrinks towards the first word. */
function weighted<Word extends string>(weights: Record<Word, number>) {
  const words = Object.entries<number>(weights).flatMap(([word, weight]) =>
    Array.from({ length: weight }, () => word as Word),
  );
  return fc.nat(words.length - 1).map((index) => words[index]!);
}

function several<T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) {
  return fc.array(item, { minLength, maxLength, size: "max" });
}

const mishaps = { lost: 2, failed: 1, invalid: 1, silent: 1, limited: 1, outage: 1, unable: 1 };
export type Mishap = keyof typeof mishaps;

/** How one session goes. Which of the first three applies depends on what the engine starts. */
const fate = fc.record({
  builder: weighted({
    good: 18,
    commits: 2,
    branches: 1,
    buggy: 3,
    markers: 3,
    hides: 2,
    idle: 2,
    escalates: 1,
    ...mishaps,
  }),
  reviewer: weighted({ good: 22, revises: 4, contradicts: 1, ...mishaps }),
  check: weighted({ good: 24, flaky: 2, spoils: 3, offline: 1, lost: 2, failed: 1 }),
  turns: between(0, 30),
  costUsd: fc.constantFrom(0.25, 0.5, 0, null),
  takesMessages: fc.boolean(),
});

const task = fc.record({
  /** Two that append conflict as text. Two that claim merge cleanly and fail together. */
  kind: weighted({ plain: 1, appends: 1, claims: 1 }),
  priority: between(0, 2),
  /** Picks an earlier task to depend on. */
  after: fc.option(fc.nat(5), { freq: 2 }),
});

const move = fc.record({
  action: weighted({
    crash: 5,
    crashAtWrite: 7,
    add: 2,
    cancel: 5,
    retry: 6,
    pause: 1,
    resume: 3,
    say: 2,
    vote: 5,
    commit: 3,
    breakTrunk: 1,
    amend: 2,
    edit: 2,
    tidy: 3,
    switchBranch: 3,
    jumpClock: 3,
    dropCommit: 3,
    collectGarbage: 1,
    useOtherHome: 1,
    toggleService: 2,
    toggleDisk: 3,
  }),
  /** Picks the task, the file, the write or the length of the jump. */
  pick: fc.nat(23),
  /** Landing is a few turns in hundreds, so many moves lie in wait for it. */
  waitsFor: weighted({ nothing: 4, builder: 2, mergeQueue: 1, intent: 3 }),
  /** The turns that pass after that wait and before the move. */
  turns: fc.oneof(between(0, 2), between(0, 12)),
  task,
});

export const scenario = fc.record({
  concurrency: between(1, 3),
  checkConcurrency: between(1, 2),
  checks: fc.constantFrom(["test"], ["lint", "test"]),
  hasSetup: fc.boolean(),
  /** With `-merge`, a conflict in the shared file leaves no markers. */
  merging: weighted({ text: 2, "-merge": 1 }),
  approval: weighted({ auto: 3, ask: 2 }),
  tasks: several(task, 2, 4),
  moves: several(move, 0, 40),
  /** By session id. Later sessions go well. */
  fates: several(fate, 0, 50),
  /** Which of the engine's concurrent steps goes next, turn by turn, over and over. */
  order: several(fc.nat(11), 1, 23),
});

export type Scenario = Drawn<typeof scenario>;
export type Fate = Drawn<typeof fate>;
export type Move = Drawn<typeof move>;
export type TaskPlan = Drawn<typeof task>;

export function goodFate(sessionId: number): Fate {
  const conduct = { builder: "good", reviewer: "good", check: "good" } as const;
  return { ...conduct, turns: sessionId % 5, costUsd: 0.25, takesMessages: true };
}
