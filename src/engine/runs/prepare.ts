// Takes a leased worktree from whatever state it was left in to a clean, set-up checkout.
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import type { CheckFailure } from "../../core/verdicts/checks";
import { copyInto } from "../../git/copies";
import { createWorktree, isWhole, type Place, resetWorktree } from "../../git/worktree";
import type { Lease } from "../../store/worktrees";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { sendAhead } from "../workers/parcel";
import { commandResult, startCommand } from "./commands";
import { type Leased, release, worktreePath } from "./pool";
import { setupStamp } from "./setup-stamp";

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

export type Prepared = { place: Place; setupFailure: CheckFailure | null };

type Job = { site: Site; task: Task | null; worktree: Leased; place: Place; contents: Contents };

/** A worktree that was only half made, is damaged or has been deleted is made again from nothing. */
async function ensureWhole(site: Site, worktree: Leased, commit: string): Promise<Place> {
  const path = worktreePath(site, site.project, worktree);
  const known = worktree.gitDir === null ? undefined : { path, gitDir: worktree.gitDir };
  if (known && isWhole(known)) return known;
  if (worktree.lease.ready) {
    release(site, worktree);
    throw new Error(`The worktree ${path} was deleted while it was in use.`);
  }
  site.store.worktrees.update(worktree.id, { gitDir: null, setupStamp: null, kept: [] });
  const place = await createWorktree(site.repository, path, commit);
  site.store.worktrees.update(worktree.id, { gitDir: place.gitDir });
  return place;
}

async function checkOut(
  { site, worktree, place }: Job,
  target: { commit: string; head: string; kept: string[] },
  state: Pick<Lease, "ready" | "installing">,
): Promise<void> {
  site.executor.expect();
  await resetWorktree(site.repository, place, target).catch((error: unknown) => {
    if (!(error instanceof Refusal)) site.store.worktrees.update(worktree.id, { gitDir: null });
    throw error;
  });
  const copied = await copyInto(site.repository, place, site.config.copy);
  site.store.worktrees.update(worktree.id, {
    lease: { ...worktree.lease, installing: undefined, ...state, copied },
  });
}

/**
 * Set-up runs unconfined only on trunk's own files, in a worktree made from nothing. On the change
 * it could call code that an agent has edited, so there it is confined. The change gets that run
 * if it alters what is installed, or if set-up fails on trunk, which the change may mend.
 */
async function setUp(job: Job, command: string): Promise<Step<CheckFailure | null>> {
  const { site, task, worktree, contents } = job;
  const onTrunk = { check: null, command, confined: false };
  const onChange = { ...onTrunk, confined: true };
  const isTrunk = contents.commit === contents.trunk;
  const first = commandResult(site, worktree, onTrunk);
  const hasFailedOnTrunk = first?.kind === "ready" && first.value !== null && !isTrunk;
  const result = commandResult(site, worktree, onChange) ?? (hasFailedOnTrunk ? undefined : first);
  if (result) return result;
  if (worktree.lease.ready) return ready(null);

  const stamp = await setupStamp(site, command, contents.commit);
  if (stamp === site.store.worktrees.get(worktree.id).setupStamp) return ready(null);
  const isTrusted =
    isTrunk || (!hasFailedOnTrunk && stamp === (await setupStamp(site, command, contents.trunk)));
  const commit = isTrusted ? contents.trunk : contents.commit;
  const place = await ensureWhole(site, { ...worktree, gitDir: null }, commit);
  await checkOut(
    { ...job, place },
    { commit, head: commit, kept: [] },
    { ready: false, installing: stamp },
  );
  return startCommand(site, task, worktree, place, {
    ...(isTrusted ? onTrunk : onChange),
    base: contents.trunk,
  });
}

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
  const job = { site, task, worktree, place, contents };
  const command = contents.needsSetup ? site.config.setup : undefined;
  const setup = command === undefined ? ready(null) : await setUp(job, command);
  if (setup.kind !== "ready") return setup;

  const { kept } = site.store.worktrees.get(worktree.id);
  if (!worktree.lease.ready) await checkOut(job, { ...contents, kept }, { ready: true });
  return ready({ place, setupFailure: setup.value });
}
