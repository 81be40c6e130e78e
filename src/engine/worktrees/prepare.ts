// Takes a leased worktree from whatever state it was left in to a clean, set-up checkout.
import type { Task } from "../../core/tasks/task";
import type { CheckFailure } from "../../core/verdicts/checks";
import type { Place } from "../../git/worktree";
import type { ProjectContext } from "../state/project-context";
import { ready, type Step } from "../state/step";
import { checkOut, ensureWhole } from "./check-out";
import { expectSession } from "./launch";
import { outageHalt } from "./outages";
import { type Leased, placeOf } from "./pool";
import { setUp } from "./set-up";

export type Contents = {
  commit: string;
  /** The trunk commit underneath, which no agent has written. */
  trunk: string;
  /** Where HEAD points, so that a builder's `git diff HEAD` shows its work. */
  head: string;
  needsSetup: boolean;
  /** The caller needs the files on this machine, whatever the executor. */
  staysHere?: boolean;
};

/** What runs under one lease on a worktree. */
export type Job = {
  context: ProjectContext;
  task: Task | null;
  worktree: Leased;
  contents: Contents;
};

export type Prepared = { place: Place; setupFailure: CheckFailure | null };

/** A failed set-up is reported, not fatal: a builder may be the one to mend it. */
export async function prepare({ context, task, worktree, contents }: Job): Promise<Step<Prepared>> {
  if (!worktree.lease.ready) expectSession(context);
  await ensureWhole(context, worktree, contents.trunk);
  const command = contents.needsSetup ? context.config.setup : undefined;
  const setup =
    command === undefined ? ready(null) : await setUp(context, task, worktree, contents, command);
  if (setup.kind !== "ready") return setup;
  const outage = await outageHalt(context, worktree, setup.value, contents);
  if (outage) return outage;

  // A fresh clone would lack what an earlier config's set-up made.
  if (context.config.setup === undefined && worktree.setupStamp !== null)
    context.store.worktrees.update(worktree.id, { setupStamp: null, kept: [] });
  // A copy of set-up goes into a new worktree.
  const current = context.store.worktrees.get(worktree.id);
  const [{ kept }, place] = [current, placeOf(context, context.project, current)];
  if (!worktree.lease.ready)
    await checkOut({ context, worktree, place }, { ...contents, kept }, { ready: true });
  return ready({ place, setupFailure: setup.value });
}
