// What has been verified about a task's work, and what has not. Public JSON.
import type { Gallery } from "../../../core/browser/gallery";
import { outcomeWords } from "../../../core/decisions/ballot";
import type { Colour } from "../../../core/decisions/facts";
import type { Task } from "../../../core/tasks/task";
import { plural } from "../../../core/text";
import {
  debtsOf,
  gapsOf,
  gapWords,
  type GateRecord,
  idleGatesOf,
  latestRound,
} from "../../../core/verdicts/evidence";
import { gateTitle } from "../../../core/verdicts/gate-titles";
import type { Proof } from "../../../core/verdicts/proof";
import type { Store } from "../../../store/store";
import type { HomeContext } from "../../state/context";
import { galleryOf } from "./pictures";

export const NOT_JUDGED = "It has not been judged.";

export type Evidence = {
  /** Starts at 1, and goes up with each amendment. */
  contractVersion: number;
  /** The gates that ran. One that did not is under `notVerified` or `gatesNotUsed`. */
  gates: (Pick<GateRecord, "gate" | "round" | "outcome" | "summary"> & { passed: boolean })[];
  /** One for each criterion, as of the latest round. */
  criteriaResults: { id: number; text: string; met: boolean; evidence: string }[];
  /** Null until the gate `proof` has judged the latest round. */
  proof: Proof | null;
  notVerified: string[];
  /** The gates that the project has not set up, or that the task gave nothing to do. */
  gatesNotUsed: string[];
  debts: string[];
  decisions: { ballot: number; colour: Colour; question: string; outcome: string }[];
  undoneBy: number | null;
  /** Absent unless it was tried in a browser. */
  pictures?: Gallery;
};

export function evidenceOf(context: Pick<HomeContext, "home" | "store">, task: Task): Evidence {
  const { store } = context;
  const records = store.gateResults.ofTask(task.id);
  const contracts = store.tasks.contracts(task.id);
  const isJudged = task.progress.stage !== "work" || task.wait !== null;
  const judged = latestRound(isJudged ? records : []).flatMap(({ notes }) => notes.criteria ?? []);
  const ballots = store.ballots.ofTask(task.id).filter(({ state }) => state !== "replaced");
  const pictures = records.some(({ notes }) => notes.pictures) && galleryOf(context, task.id);
  return {
    contractVersion: contracts.length,
    gates: records.flatMap(({ gate, round, outcome, summary }) =>
      outcome === "skipped" ? [] : { gate, round, passed: outcome === "passed", outcome, summary },
    ),
    criteriaResults: (contracts.at(-1)?.criteria ?? []).map((text, at) => {
      const result = judged.find(({ id }) => id === at + 1);
      return { id: at + 1, text, met: false, evidence: NOT_JUDGED, ...result };
    }),
    proof: latestRound(records).findLast(({ notes }) => notes.proof)?.notes.proof ?? null,
    notVerified: gapsOf(task.build.report, records).map(gapWords),
    gatesNotUsed: idleGatesOf(records).map(gapWords),
    debts: debtsOf(records).map(({ text }) => text),
    decisions: ballots.map((ballot) => {
      const { id, colour, question } = ballot;
      return { ballot: id, colour, question, outcome: outcomeWords(ballot) };
    }),
    undoneBy: store.tasks.undoing(task.id)?.id ?? null,
    ...(pictures && { pictures }),
  };
}

/** What is not verified, with all skipped gates in one last entry so that they do not bury the rest. */
export function foldedGaps(store: Store, taskId: number): string[] {
  const gaps = gapsOf(store.tasks.get(taskId).build.report, store.gateResults.ofTask(taskId));
  const idle = gaps.filter(({ didRun }) => !didRun);
  if (idle.length < 2) return gaps.map(gapWords);
  const reasons = [...new Set(idle.map(({ text }) => text))].map((reason) => {
    const gates = idle
      .filter(({ text }) => text === reason)
      .map(({ gate }) => gateTitle(gate ?? ""));
    return `${gates.join(", ")}: ${reason}`;
  });
  return [
    ...gaps.filter(({ didRun }) => didRun).map(gapWords),
    `${plural(idle.length, "gate")} did not run. ${reasons.join(" ")}`,
  ];
}
