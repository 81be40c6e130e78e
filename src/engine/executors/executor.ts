// The engine's steps that depend on where a session runs. Each executor has a folder here.
import type { Settings } from "../../config/settings";
import type { Tree } from "../../core/changes/tree";
import type { Tip } from "../../core/tasks/task";
import type { CheckVerdict } from "../../core/verdicts/checks";
import type { Ending } from "../../core/workflows/session";
import type { CommandsRequest } from "../../gates/gate";
import type { Session } from "../../store/sessions";
import type { HomeContext } from "../state/context";
import type { Halt, Step } from "../state/step";
import type { Adapt } from "../worktrees/commands";
import type { Launch } from "../worktrees/launch";
import type { Job, Prepared } from "../worktrees/prepare";

export type CleanRun = Omit<CommandsRequest, "kind"> & {
  tip: Tip;
  /** The trunk commit underneath. */
  trunk: string;
  /** A cached failure is reused only for the same purpose. */
  purpose: string;
  /** What the operator sees being checked, such as "the change". */
  label: string;
  adapt?: Adapt;
  /** They join the tree for this run alone. */
  addedFiles?: () => Record<string, string>;
  /** The end of the last command's output comes back as `printed`, and is remembered. */
  keepsOutput?: true;
  /** Takes what the commands have left in the worktree, once they have passed. */
  collectFiles?: (worktree: string) => Promise<void>;
};

export type Checked = CheckVerdict & { outputs?: Tree };

/** `record` writes what the session left, in the transaction that records its ending. */
export type Collected = { ending: Ending; record: (() => void) | undefined };

export interface ExecutorSteps {
  /** Its sessions use this machine's worktrees, files and settings. */
  isOnThisMachine: boolean;
  /** Undefined leaves the job to the next executor. The last in the table takes all that is left. */
  accept?(job: Job): Promise<Step<null> | undefined>;
  owns?(context: HomeContext, session: Pick<Session, "id">): boolean;
  /** Makes the worktree ready for an agent. */
  prepare(job: Job): Promise<Step<Prepared>>;
  startAgent(job: Job, wanted: Launch): Promise<Halt>;
  check(job: Job, run: CleanRun): Promise<Step<Checked>>;
  /** What an open session is doing, where that is more than its own `activity` says. */
  activityOf?(context: HomeContext, session: Session): string;
  /** Called each time an open session is polled. */
  watch?(context: HomeContext, session: Session): void;
  collect(context: HomeContext, session: Session, ending: Ending): Promise<Collected>;
  /** The tests that failed in this check, if it named any. */
  failedTests(context: HomeContext, check: Session): Promise<string[]>;
  /** How many tests passed in these checks, if any of them said. */
  countTests(context: HomeContext, checks: Session[]): Promise<number | null>;
  /** What it has to do on a tick, besides its sessions. */
  upkeep?: {
    name: string;
    isDue(context: HomeContext, settings: Settings | undefined): boolean;
    run(context: HomeContext): Promise<void>;
  };
}
