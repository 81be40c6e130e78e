import type { CheckVerdict } from "../core/checks";
import type { FileDiff } from "../core/diff";
import type { Assignment } from "../core/prompt";
import type { BuilderReport } from "../core/reports";

type NonEmpty<T> = [T, ...T[]];

/** A gate runs nothing itself. It asks, and the engine calls it again with the results. */
export type RunRequest = { kind: "checks" } | { kind: "agent"; role: string; prompt: string };
export type RunResult = ({ kind: "checks" } & CheckVerdict) | { kind: "agent"; output: unknown };

export type GateResult =
  | { kind: "passed"; examined: NonEmpty<string> }
  /** `next` goes to the builder: the findings, and what to do about them. */
  | { kind: "failed"; because: string; next: string }
  | { kind: "skipped"; because: string }
  | { kind: "needsRuns"; requests: NonEmpty<RunRequest> };

export type GateInput = {
  assignment: Assignment;
  report: BuilderReport | null;
  /** The candidate against trunk. */
  diff: () => Promise<FileDiff[]>;
  checks: Record<string, string>;
  /** One for each request so far, in order. */
  results: RunResult[];
};

export type Gate = {
  name: string;
  /** A pass holds for as long as the patch and the task's words stay the same. */
  remembersPatch?: true;
  judge(input: GateInput): GateResult | Promise<GateResult>;
};
