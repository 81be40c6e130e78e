// One running evaluation: what its parts share, and when they may go on.
import type * as z from "zod";
import type { Run } from "../core/evaluation/shape";
import { workIsDueWithin } from "../engine/api/views/work-due";
import { engineIsRunning } from "../engine/state/engine-lock";
import type { ProjectContext } from "../engine/state/project-context";
import { nextSignal } from "../system/signal";
import type { Copy } from "./copy";

export type Job = {
  /** The real project. Only the ledger, the channels and the evaluation's own rows are written there. */
  operator: ProjectContext;
  run: Run;
  signal: AbortSignal;
  /** The copies whose engine is running. */
  atWork: Set<Copy>;
  /** It waits for quota and for tomorrow's budget. Otherwise it stops, and can be started again. */
  waits: boolean;
  /** Reports progress. */
  say: (activity: string) => void;
  /** Stores the run as it stands, and tells the operator of a result. */
  report: (news?: string) => void;
};

export const GIVING_WAY = "Giving way to your tasks";

export function hasRealWork({ operator }: Job): boolean {
  return workIsDueWithin(operator, 0) && engineIsRunning(operator.home);
}

export async function giveWay(job: Job): Promise<void> {
  while (!job.signal.aborted && hasRealWork(job)) {
    job.say(GIVING_WAY);
    await nextSignal(job.operator.home.signals);
  }
  job.signal.throwIfAborted();
}

export function recalled<T>(
  { operator }: Job,
  key: string,
  schema: z.core.$ZodType<T>,
): T | undefined {
  return operator.store.evaluations.result(operator.project.id, key, schema);
}

export function remember({ operator }: Job, key: string, result: object, patch?: string): void {
  operator.store.evaluations.remember(operator.project.id, key, result, patch);
}
