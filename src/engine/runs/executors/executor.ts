// The engine's steps that depend on where a session runs. Each executor has a folder here.
import type { Settings } from "../../../config/settings";
import type { Task } from "../../../core/tasks/task";
import type { Ending } from "../../../core/workflows/session";
import type { Session } from "../../../store/sessions";
import type { Line } from "../../line";
import type { Site } from "../../site";
import type { Halt, Step } from "../../step";
import type { Checked, CleanRun } from "../clean-run";
import type { Launch } from "../launch";
import type { Leased } from "../pool";
import type { Contents, Prepared } from "../prepare";

/** What runs under one lease on a worktree. */
export type Job = { site: Site; task: Task | null; worktree: Leased; contents: Contents };

/** `record` writes what the session left, in the transaction that records its ending. */
export type Collected = { ending: Ending; record: (() => void) | undefined };

export interface ExecutorSteps {
  /** Its sessions use this machine's worktrees, files and settings. */
  isOnThisMachine: boolean;
  /** Undefined leaves the job to the next executor. The last in the table takes all that is left. */
  accept?(job: Job): Promise<Step<null> | undefined>;
  owns?(line: Line, session: Pick<Session, "id">): boolean;
  /** Makes the worktree ready for an agent. */
  prepare(job: Job): Promise<Step<Prepared>>;
  startAgent(job: Job, wanted: Launch): Promise<Halt>;
  check(job: Job, run: CleanRun): Promise<Step<Checked>>;
  /** Called on every look at an open session. */
  watch?(line: Line, session: Session): void;
  collect(line: Line, session: Session, ending: Ending): Promise<Collected>;
  /** How many tests passed in these checks, if any of them said. */
  countTests(line: Line, checks: Session[]): Promise<number | null>;
  /** What it has to do on a tick, besides its sessions. */
  upkeep?: {
    name: string;
    isDue(line: Line, settings: Settings | undefined): boolean;
    run(line: Line): Promise<void>;
  };
}
