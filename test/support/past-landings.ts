// Writes landed tasks into a store with all that the gates would have recorded of them.
import type { Ballot } from "../../src/core/decisions/ballot";
import { freshParts } from "../../src/core/tasks/task";
import type { GateRecord } from "../../src/core/verdicts/evidence";
import type { Notes } from "../../src/core/verdicts/notes";
import type { HomeContext } from "../../src/engine/state/context";
import { addPastTask } from "./past-work";

type Landing = Parameters<typeof addPastTask>[2] & {
  summary?: string;
  notVerified?: string[];
  lines?: [added: number, removed: number];
  /** By gate. They replace the usual records. */
  gates?: Record<string, Partial<GateRecord>>;
};

export function tally(of, how, ...names: string[]): Notes {
  return { tallies: [{ of, how, count: names.length, names }] };
}

const idle = (summary: string) => ({ outcome: "skipped", summary }) as const;
const USUAL: Landing["gates"] = {
  "weakened-tests": { notes: tally("tests", "added") },
  boundaries: {
    notes: { tallies: ["dependencies", "surface"].flatMap((of) => tally(of, "added").tallies) },
  },
  checks: {},
  review: {},
  jury: idle("The config has no jury."),
  generators: idle("The config lists no generators."),
  "regression-test": idle("Its workflow does not use it."),
};

export function addPastLanding(context: HomeContext, projectId: number, landing: Landing) {
  const { summary = "", notVerified, lines = [10, 2], gates, ...past } = landing;
  const build = {
    ...freshParts("build", { size: "medium", because: "It is made up." }).build,
    report: { status: "done" as const, summary, notVerified },
  };
  const taskId = addPastTask(context, projectId, { undoes: null, build, ...past });
  const [linesAdded, linesRemoved] = lines;
  const trees = { treeBefore: `before-${taskId}`, treeAfter: `after-${taskId}` };
  context.store.footprints.set({ taskId, paths: ["src/a.ts"], linesAdded, linesRemoved, ...trees });
  for (const [gate, record] of Object.entries({ ...USUAL, ...gates })) {
    const blank = { summary: "", candidate: "", memoryKey: null, notes: {}, facts: [] };
    context.store.gateResults.record(taskId, {
      ...blank,
      round: 1,
      gate,
      outcome: "passed",
      ...record,
    });
  }
  return taskId;
}

export function addPastBallot(context: HomeContext, projectId: number, ballot: Partial<Ballot>) {
  const option = { consequence: "", isReversible: true, isRecommended: true } as const;
  return context.store.ballots.add({
    projectId,
    stream: null,
    tasks: [],
    topic: "change",
    colour: "green",
    question: "Is it made up?",
    options: [{ ...option, id: "approve", label: "Go ahead", effect: "allow" }],
    facts: [],
    advice: [],
    isLasting: false,
    state: "logged",
    openedAtMs: context.now(),
    closesAtMs: null,
    ...ballot,
  }).id;
}
