// A task's rounds: the sessions, the gate results and the cost of each.
import { type Cost, totalCost } from "../../../core/capacity/cost";
import type { GateRecord } from "../../../core/verdicts/evidence";
import { OPERATOR } from "../../../core/workflows/prompt";
import type { Outcome } from "../../../core/workflows/session";
import type { Session } from "../../../store/sessions";
import type { Store } from "../../../store/store";
import { feedbackAuthor } from "../../work/verdicts";

export type SessionEntry = Pick<Session, "activity" | "model" | "account" | "routing"> & {
  kind: "session";
  /** Both are null while it is at work. */
  outcome: Outcome | null;
  spanMs: number | null;
  cost: Cost;
};

export type GateEntry = Pick<GateRecord, "gate" | "outcome" | "summary" | "notes"> & {
  kind: "gate";
  /** What the builder was told of a failure. */
  feedback: string | null;
};

export type Entry = SessionEntry | GateEntry | { kind: "message"; text: string };
export type Round = { round: number; cost: Cost; entries: Entry[] };

function sessionEntry(session: Session): SessionEntry {
  const { activity, model, account, routing, outcome, startedAtMs, endedAtMs } = session;
  const spanMs = endedAtMs === null ? null : endedAtMs - startedAtMs;
  const cost = totalCost([session]);
  return { kind: "session", activity, model, account, routing, outcome, spanMs, cost };
}

/** Oldest first. The gates that did not run are left out. */
export function timelineOf(store: Store, taskId: number): Round[] {
  const sessions = store.sessions.ofTask(taskId).filter(({ role }) => role !== null);
  const records = store.gateResults.ofTask(taskId).filter(({ outcome }) => outcome !== "skipped");
  const messages = store.messages.ofTask(taskId);

  const gateEntry = ({ round, gate, outcome, summary, notes }: GateRecord): GateEntry => {
    const told = messages.findLast(
      (one) => one.round === round && one.from === feedbackAuthor(gate),
    );
    const feedback = outcome === "failed" ? (told?.text ?? null) : null;
    return { kind: "gate", gate, outcome, summary, notes, feedback };
  };

  const numbers = new Set([...sessions, ...records].map(({ round }) => round));
  return [...numbers]
    .toSorted((a, b) => a - b)
    .map((round) => {
      const own = sessions.filter((session) => session.round === round);
      const gates = records.filter((record) => record.round === round);
      const said = messages.filter((one) => one.round === round && one.from === OPERATOR);
      // Gate records have no timestamp. Those with a memory key come from models, which run last.
      const entries: Entry[] = [
        ...own.filter(({ edits }) => edits).map(sessionEntry),
        ...gates.filter(({ memoryKey }) => memoryKey === null).map(gateEntry),
        ...own.filter(({ edits }) => !edits).map(sessionEntry),
        ...gates.filter(({ memoryKey }) => memoryKey !== null).map(gateEntry),
        ...said.map(({ text }) => ({ kind: "message" as const, text })),
      ];
      return { round, entries, cost: totalCost(own.filter(({ outcome }) => outcome !== null)) };
    });
}
