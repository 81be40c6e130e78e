// The stored facts of one project over one period: a scorecard's only input.
import type { Charge } from "../capacity/cost";
import type { Ballot } from "../decisions/ballot";
import type { Task } from "../tasks/task";
import type { GateRecord } from "../verdicts/evidence";
import type { Scorecard } from "./shape";

export type Landing = Pick<Task, "id" | "title" | "stream" | "commit" | "undoes"> & {
  /** The builder's own words. */
  summary: string | null;
  notVerified: string[];
  undoneBy: number | null;
  /** The revert has landed too. */
  isUndone: boolean;
  linesAdded: number | null;
  linesRemoved: number | null;
  /** It changed only Markdown, which holds no test, dependency or export. */
  isProse: boolean;
};

/** A gate's note from a landed task's last round. */
export type Remark = Pick<GateRecord, "gate" | "outcome" | "notes"> & { task: number };

/** A gate that did not run in these tasks' last rounds. */
type Skip = { gate: string; why: string; tasks: number[] };

export type Facts = {
  /** Newest first. */
  landings: Landing[];
  reports: number[];
  remarks: Remark[];
  skips: Skip[];
  /** On trunk, before the first landing and after the last. */
  passingTests: { before: number | null; after: number | null };
  /** Those opened in the period. */
  ballots: Ballot[];
  /** However old. */
  openBallots: Ballot[];
  openTasks: Task[];
  brokenJobs: Scorecard["needsYou"]["brokenJobs"];
  debts: Scorecard["debts"]["open"];
  charges: (Charge & { task: number | null })[];
};
