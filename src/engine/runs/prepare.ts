// Takes a leased worktree from whatever state it was left in to a clean, set-up checkout.
import type { CheckFailure } from "../../core/checks";
import { setupInputs } from "../../core/dependency-files";
import type { Task } from "../../core/task";
import { treeEntries } from "../../git/changes";
import { copyInto, createWorktree, isWhole, type Place, resetWorktree } from "../../git/worktree";
import { digest } from "../../system/fingerprint";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { commandResult, startCommand } from "./commands";
import { type Leased, worktreePath } from "./pool";

export type Contents = {
  commit: string;
  /** The trunk commit underneath, which no agent has written. */
  trunk: string;
  /** Where HEAD points, so that a builder's `git diff HEAD` shows its work. */
  head: string;
  needsSetup: boolean;
};

export type Prepared = { place: Place; setupFailure: CheckFailure | null };

async function setupStamp({ config, repository }: Site, commit: string): Promise<string> {
  const inputs = config.setup
    ? await treeEntries(repository.git, commit, setupInputs(config.setup))
    : [];
  return digest([config.setup, config.env, inputs]);
}

/** A worktree that was only half made, or has been deleted, is made again from nothing. */
async function ensureWhole(site: Site, worktree: Leased, commit: string): Promise<Place> {
  const path = worktreePath(site, site.project, worktree);
  const known = worktree.gitDir === null ? undefined : { path, gitDir: worktree.gitDir };
  if (known && isWhole(known)) return known;
  site.store.worktrees.update(worktree.id, { gitDir: null, setupStamp: null, kept: [] });
  const place = await createWorktree(site.repository, path, commit);
  site.store.worktrees.update(worktree.id, { gitDir: place.gitDir });
  return place;
}

async function checkOut(
  site: Site,
  { lease }: Leased,
  place: Place,
  target: { commit: string; head: string; kept: string[] },
): Promise<void> {
  await resetWorktree(site.repository, place, target);
  await copyInto(site.repository, place, lease.copied);
}

/**
 * Set-up runs unconfined only on trunk's own files, in a worktree wiped of all else. Running it on
 * the change would let an install script call code that an agent has edited.
 */
async function startSetup(
  site: Site,
  task: Task | null,
  worktree: Leased,
  {
    place,
    contents,
    stamp,
    command,
  }: { place: Place; contents: Contents; stamp: string; command: string },
): Promise<Step<never>> {
  const trusted =
    contents.commit === contents.trunk || stamp === (await setupStamp(site, contents.trunk));
  const commit = trusted ? contents.trunk : contents.commit;
  const lease = { ...worktree.lease, installing: stamp };
  site.store.worktrees.update(worktree.id, { setupStamp: null, kept: [], lease });
  await checkOut(site, worktree, place, { commit, head: commit, kept: [] });
  const run = { check: null, command, base: contents.trunk, confined: !trusted };
  return startCommand(site, task, worktree, place, run);
}

/** A failed set-up is reported, not fatal: a builder may be the one to mend it. */
export async function prepare(
  site: Site,
  task: Task | null,
  worktree: Leased,
  contents: Contents,
): Promise<Step<Prepared>> {
  const command = contents.needsSetup ? site.config.setup : undefined;
  const setup =
    command === undefined ? undefined : commandResult(site, worktree, { check: null, command });
  if (setup && setup.kind !== "ready") return setup;
  const setupFailure = setup?.value ?? null;
  if (worktree.lease.ready && worktree.gitDir !== null) {
    const place = { path: worktreePath(site, site.project, worktree), gitDir: worktree.gitDir };
    return ready({ place, setupFailure });
  }

  const place = await ensureWhole(site, worktree, contents.trunk);
  const { setupStamp: installed, kept } = site.store.worktrees.get(worktree.id);
  if (command !== undefined && !setup) {
    const stamp = await setupStamp(site, contents.commit);
    if (stamp !== installed)
      return startSetup(site, task, worktree, { place, contents, stamp, command });
  }
  await checkOut(site, worktree, place, { ...contents, kept });
  site.store.worktrees.update(worktree.id, {
    lease: { ...worktree.lease, installing: undefined, ready: true },
  });
  return ready({ place, setupFailure });
}
