// The gates' verdicts on a task, and what they leave unverified.
import type { Fact } from "../decisions/facts";
import type { BuilderReport } from "../workflows/outputs";
import { gateTitle } from "./gate-titles";
import type { Debt, Notes } from "./notes";
import { isIdle } from "./skips";

/** `asked` waits on a red decision. `waived` failed, and its findings were taken on as debts. `unproven` goes on, and is no pass. */
export const gateOutcomes = ["passed", "failed", "asked", "waived", "unproven", "skipped"] as const;

export type GateRecord = {
  round: number;
  gate: string;
  outcome: (typeof gateOutcomes)[number];
  /** What it examined, or why it failed or did not run. */
  summary: string;
  /** The commit that it judged, and in which attempt. */
  candidate: string;
  /** A later judgement with the same key reuses this one, if it passed. */
  memoryKey: string | null;
  notes: Notes;
  facts: Fact[];
};

/** The records of the latest round. */
export function latestRound(records: readonly GateRecord[]): GateRecord[] {
  const last = Math.max(...records.map(({ round }) => round));
  return records.filter(({ round }) => round === last);
}

/** `gate` is null for what the builder itself said. `didRun` is false for a gate that was skipped. */
export type Gap = { gate: string | null; didRun: boolean; text: string };

export function gapsOf(report: BuilderReport | null, records: readonly GateRecord[]): Gap[] {
  const own = (report?.notVerified ?? []).map((text) => ({ gate: null, didRun: true, text }));
  const gates = latestRound(records).flatMap(({ gate, outcome, summary, notes }) => [
    ...(outcome === "skipped" && !isIdle({ gate, summary })
      ? [{ gate, didRun: false, text: summary }]
      : []),
    ...(notes.notVerified ?? []).map((text) => ({ gate, didRun: true, text })),
  ]);
  return [...own, ...gates.toSorted((a, b) => Number(b.didRun) - Number(a.didRun))];
}

/** The skips that `gapsOf` leaves out, since those gates had nothing to do. */
export function idleGatesOf(records: readonly GateRecord[]): Gap[] {
  return latestRound(records)
    .filter((record) => record.outcome === "skipped" && isIdle(record))
    .map(({ gate, summary }) => ({ gate, didRun: false, text: summary }));
}

export function gapWords({ gate, didRun, text }: Gap): string {
  if (gate === null) return `The builder: ${text}`;
  return didRun ? `${gateTitle(gate)}: ${text}` : `"${gateTitle(gate)}" did not run. ${text}`;
}

export function debtsOf(records: readonly GateRecord[]): Debt[] {
  return latestRound(records).flatMap(({ notes }) => notes.debts ?? []);
}
