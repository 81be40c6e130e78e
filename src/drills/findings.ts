// What a drill found. `DrillReport` is the CLI's JSON, and so is public.
import type { Cost } from "../core/capacity/cost";
import type { Obstacle } from "../core/refusal";
import type { DrillResult } from "./gate-drills";

export type DrillFinding = {
  subject: string;
  /** "note" neither passes nor fails: something was not tried, or is not in use. */
  outcome: "passed" | "failed" | "note";
  text: string;
  next: string | null;
  /** The evidence, such as the end of a check's output. */
  detail: string | null;
};

export const drillParts = ["sandbox", "checks", "models", "gates"] as const;
export type DrillPart = (typeof drillParts)[number];

export const PART_NAMES: Record<DrillPart, string> = {
  sandbox: "The sandbox",
  gates: "The gates",
  checks: "Your checks",
  models: "Your models",
};

export type DrillReport = Record<DrillPart, DrillFinding[]> & {
  passed: boolean;
  /** Each planted defect and clean change. */
  drills: DrillResult[];
  /** Null when no model was called. */
  cost: Cost | null;
};

export function passed(subject: string, text: string): DrillFinding {
  return { subject, outcome: "passed", text, next: null, detail: null };
}

export function failed(
  subject: string,
  { because, next, detail }: Obstacle & { detail?: string },
): DrillFinding {
  return { subject, outcome: "failed", text: because, next, detail: detail || null };
}

export function note(subject: string, text: string, next: string | null = null): DrillFinding {
  return { subject, outcome: "note", text, next, detail: null };
}

export type Fault = DrillFinding & { part: DrillPart };

export function faultsOf(report: Record<DrillPart, DrillFinding[]>): Fault[] {
  const all = drillParts.flatMap((part) => report[part].map((finding) => ({ ...finding, part })));
  return all.filter(({ outcome }) => outcome === "failed");
}
