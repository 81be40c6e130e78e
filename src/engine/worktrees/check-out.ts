// Puts a commit's files in a leased worktree.
import { Refusal } from "../../core/refusal";
import { copyInto } from "../../git/copies";
import { usePrivateGitFolder } from "../../git/private-folder";
import { resetWorktree } from "../../git/reset";
import { createWorktree, isWhole, type Place } from "../../git/worktree";
import { SavedSetup } from "../../git/saved-setup";
import type { Lease } from "../../store/worktrees";
import type { Site } from "../state/project-context";
import { type Leased, release, worktreePath } from "./pool";

type Job = { site: Site; worktree: Leased; place: Place };

/** A builder may do as it likes with what set-up made, so only the worktrees for checks have one. */
export function savedSetupOf(site: Site, worktree: Leased): SavedSetup | undefined {
  if (worktree.pool !== "checks") return undefined;
  return new SavedSetup(site.repository, worktreePath(site, site.project, worktree));
}

/** A worktree that was only half made, is damaged or has been deleted is made again from nothing. */
export async function ensureWhole(site: Site, worktree: Leased, commit: string): Promise<Place> {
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

export async function checkOut(
  { site, worktree, place }: Job,
  target: { commit: string; head: string; kept: string[] },
  state: Pick<Lease, "ready" | "installing">,
): Promise<void> {
  await resetWorktree(site.repository, place, target).catch((error: unknown) => {
    if (!(error instanceof Refusal)) site.store.worktrees.update(worktree.id, { gitDir: null });
    throw error;
  });
  const isConfined = site.settings.sandbox.mode !== "off";
  // The operator's own tools need their worktree to be part of their repository.
  if (!state.ready || (isConfined && !worktree.lease.isOperators))
    await usePrivateGitFolder(site.repository, place, isConfined);
  const saved = savedSetupOf(site, worktree);
  if (state.ready) await saved?.restore(target);
  const copied = await copyInto(site.repository, place, site.config.copy, target.kept);
  if (!state.ready) await saved?.begin(target.commit);
  site.store.worktrees.update(worktree.id, {
    lease: { ...worktree.lease, installing: undefined, ...state, copied },
  });
}
