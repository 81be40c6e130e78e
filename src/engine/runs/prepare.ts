// Takes a leased worktree from whatever state it was left in to a clean, set-up checkout.
import type { Task } from "../../core/tasks/task";
import type { CheckFailure } from "../../core/verdicts/checks";
import type { Place } from "../../git/worktree";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { sendAhead } from "../workers/parcel";
import { checkOut, ensureWhole } from "./check-out";
import { outageHalt } from "./outages";
import { type Leased, worktreePath } from "./pool";
import { setUp } from "./set-up";

type Contents = {
  commit: string;
  /** The trunk commit underneath, which no agent has written. */
  trunk: string;
  /** Where HEAD points, so that a builder's `git diff HEAD` shows its work. */
  head: string;
  needsSetup: boolean;
  /** The caller needs the files on this machine, whatever the executor. */
  staysHere?: boolean;
};

export type Prepared = { place: Place; setupFailure: CheckFailure | null };

/**
 * A failed set-up is reported, not fatal: a builder may be the one to mend it. For an agent that
 * is to run on a worker, the place is only a name and holds nothing.
 */
export async function prepare(
  site: Site,
  task: Task | null,
  worktree: Leased,
  contents: Contents,
): Promise<Step<Prepared>> {
  const mayTravel = worktree.pool === "agents" && !contents.staysHere;
  const sent = mayTravel ? await sendAhead(site, worktree, contents) : undefined;
  if (sent) {
    const path = worktreePath(site, site.project, worktree);
    return sent.kind === "ready"
      ? ready({ place: { path, gitDir: path }, setupFailure: null })
      : sent;
  }
  const place = await ensureWhole(site, worktree, contents.trunk);
  const command = contents.needsSetup ? site.config.setup : undefined;
  const setup =
    command === undefined ? ready(null) : await setUp(site, task, worktree, contents, command);
  if (setup.kind !== "ready") return setup;
  const outage = await outageHalt(site, worktree, setup.value, contents);
  if (outage) return outage;

  // A fresh clone would lack what an earlier config's set-up made.
  if (site.config.setup === undefined && worktree.setupStamp !== null)
    site.store.worktrees.update(worktree.id, { setupStamp: null, kept: [] });
  const { kept } = site.store.worktrees.get(worktree.id);
  if (!worktree.lease.ready)
    await checkOut({ site, worktree, place }, { ...contents, kept }, { ready: true });
  return ready({ place, setupFailure: setup.value });
}
