import type { Rules } from "../../core/verdicts/rules";
import type { BuilderReport } from "../../core/workflows/outputs";
import type { Assignment } from "../../core/workflows/prompt";
import type { Outcome } from "../../core/workflows/session";
import type { AgentsRequest, GateInput } from "../gate";

/** Null deletes a file. */
export type Files = Record<string, string | null>;

/**
 * A small change with a known right answer. Git and the commands are real; only models are scripted.
 * A command starts Node as `$NODE`, since a user need not have it on the PATH.
 */
export type Drill = {
  name: string;
  /** A defect must be stopped, with a reason that matches. Null is a clean change, which must pass. */
  caughtAs: RegExp | null;
  trunk?: Files;
  change: Files;
  /** Each key replaces that key of the project's own rules. */
  rules?: Partial<Rules>;
  task?: Partial<Assignment>;
  report?: BuilderReport;
  earlier?: GateInput["earlier"];
  /** How each model session ends, in order. */
  sessions?: (Outcome | ((request: AgentsRequest) => Outcome))[];
};

/** A gate's drills. Some are made from the project's own rules and the files on its trunk. */
export type Drills = (project: { rules: Rules; paths: string[] }) => Drill[];

/** One function, right and wrong, and the test that tells them apart. */
export const SUM = "exports.sum = (a, b) => a + b;\n";
export const WRONG_SUM = "exports.sum = (a, b) => a - b;\n";
export const SUM_TEST = 'require("assert").equal(require("../sum.cjs").sum(1, 2), 3);\n';
