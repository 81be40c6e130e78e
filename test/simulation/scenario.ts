// Everything that a seed decides.
import fc from "fast-check";
import {
  type Feature,
  type FeatureAction,
  features,
  filingFeatures,
  type Moment,
  movesOfFeature,
} from "./features";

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
  /** Any agent that may only read. */
  reader: weighted({ good: 22, revises: 4, contradicts: 1, meddles: 2, ...mishaps }),
  check: weighted({ good: 24, flaky: 2, spoils: 3, offline: 1, lost: 2, failed: 1 }),
  turns: between(0, 30),
  costUsd: fc.constantFrom(0.25, 0.5, 0, null),
  takesMessages: fc.boolean(),
  /** What an architect makes of a builder's decision. */
  colour: weighted({ yellow: 4, red: 1, green: 1 }),
});

const task = fc.record({
  /** Two that append conflict as text. Two that claim merge cleanly and fail together. */
  kind: weighted({ plain: 1, appends: 1, claims: 1 }),
  priority: between(0, 2),
  /** Picks an earlier task to depend on. */
  after: fc.option(fc.nat(5), { freq: 2 }),
  /** Picks the project and the branch, where there are several. */
  place: fc.nat(3),
  /** The test that comes with its code. An idle one passes without the code too. */
  test: weighted({ strong: 2, idle: 1, none: 1 }),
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
  waitsFor: weighted({ nothing: 4, builder: 2, mergeQueue: 1, intent: 2, trunkMoved: 1 }),
  /** The turns that pass after that wait and before the move. */
  turns: fc.oneof(between(0, 2), between(0, 12)),
  task,
});

const MAX_FAULTY_SESSIONS = 24;
/** Enough for any three features, or for an aim. */
const SPARE_MOVES = 8;

const usualFeatures = features.filter((feature) => feature !== "evaluation");

/** Most seeds have few, to stay cheap. An evaluation costs as much as all the rest of a seed. */
const someFeatures = fc
  .record({
    usual: fc.shuffledSubarray(usualFeatures, { minLength: 3, maxLength: 3 }),
    count: weighted({ 1: 4, 2: 3, 3: 1 }).map(Number),
    evaluates: weighted({ no: 24, yes: 1 }),
  })
  .map(({ usual, count, evaluates }): Feature[] => {
    const chosen = usual.slice(0, count);
    return evaluates === "yes" ? [...chosen, "evaluation"] : chosen;
  });

const draws = fc.record({
  features: someFeatures,
  concurrency: between(1, 3),
  checkConcurrency: between(1, 2),
  checks: fc.constantFrom(["test"], ["lint", "test"]),
  setup: weighted({ none: 3, installs: 2, builds: 1 }),
  /** With `-merge`, a conflict in the shared file leaves no markers. */
  merging: weighted({ text: 2, "-merge": 1 }),
  approval: weighted({ auto: 3, ask: 2 }),
  /** All builders decide the same question, so that one ballot reaches several tasks. */
  sharesDecisions: fc.boolean(),
  job: weighted({ reports: 1, lands: 1 }),
  tasks: several(task, 3, 3),
  taskCount: weighted({ 1: 1, 2: 3, 3: 1 }).map(Number),
  moves: several(move, 0, 24),
  spareMoves: several(move, SPARE_MOVES, SPARE_MOVES),
  /** By session id. Later sessions go well. */
  fates: several(fate, 0, MAX_FAULTY_SESSIONS),
  /** Which of the engine's concurrent steps goes next, turn by turn, over and over. */
  order: several(fc.nat(11), 1, 23),
});

type Draws = Drawn<typeof draws>;
export type Fate = Drawn<typeof fate>;
export type TaskPlan = Drawn<typeof task>;
export type Move = Omit<Drawn<typeof move>, "action" | "waitsFor"> & {
  action: Drawn<typeof move>["action"] | FeatureAction | "nothing";
  waitsFor: Moment;
  /** It waits far longer for its moment. */
  isPatient?: boolean;
};
export type Scenario = Omit<Draws, "moves" | "spareMoves" | "taskCount"> & { moves: Move[] };

/** A kind of scenario. It has only the features, moves and fates that are named, and the seed decides the rest. */
export type Aim = Partial<Omit<Scenario, "moves" | "fates" | "tasks" | "order">> & {
  /** Holds for every task. */
  task?: Partial<TaskPlan>;
  /** Three if left out. */
  taskCount?: number;
  moves?: Partial<Move>[];
  /** Each session gets one of these. */
  fates?: Partial<Fate>[];
};

export function goodFate(sessionId: number): Fate {
  const conduct = { builder: "good", reader: "good", check: "good", colour: "yellow" } as const;
  return { ...conduct, turns: sessionId % 5, costUsd: 0.25, takesMessages: true };
}

/** Each feature's moves keep their order, and other moves fall between them. */
function withFeatureMoves(moves: Move[], chosen: Feature[], spares: Move[]) {
  const all = [...moves];
  let used = 0;
  for (const feature of chosen) {
    let at = spares[used % spares.length]!.pick % (all.length + 1);
    for (const own of movesOfFeature[feature]) {
      const spare = spares[used++ % spares.length]!;
      all.splice(at, 0, { ...spare, ...own, isPatient: true });
      at += 1 + (spare.turns % 3);
    }
  }
  return all;
}

function aimed(drawn: Draws, aim: Aim): Scenario {
  const { spareMoves: spares, order } = drawn;
  const {
    features: chosen = [],
    task: plan,
    taskCount,
    moves = [],
    fates = [{}],
    ...settings
  } = aim;
  const named = moves.map((own, at) => ({
    ...spares[at % spares.length]!,
    isPatient: true,
    ...own,
  }));
  const toTheEnd: Move = { ...spares[0]!, action: "nothing", waitsFor: "rest", isPatient: true };
  const fateOf = (_: unknown, at: number) => {
    const pick = order[at % order.length]! + spares[at % spares.length]!.pick;
    return { ...goodFate(pick), ...fates[pick % fates.length] };
  };
  return {
    ...drawn,
    ...settings,
    features: chosen,
    tasks: drawn.tasks.slice(0, taskCount).map((own) => ({ ...own, ...plan })),
    moves: [...named, ...withFeatureMoves([], chosen, spares), toTheEnd],
    fates: Array.from({ length: MAX_FAULTY_SESSIONS }, fateOf),
  };
}

export function scenarios(aim?: Aim) {
  return draws.map((drawn): Scenario => {
    if (aim) return aimed(drawn, aim);
    const brought = drawn.features.filter((feature) => filingFeatures.includes(feature)).length;
    const tasks = drawn.tasks.slice(0, Math.max(1, drawn.taskCount - brought));
    const moves = withFeatureMoves(drawn.moves, drawn.features, drawn.spareMoves);
    return { ...drawn, tasks, moves };
  });
}
