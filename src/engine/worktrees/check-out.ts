// Puts a commit's files in a leased worktree.
import { Refusal } from "../../core/refusal";
import { copyInto } from "../../git/copies";
import { usePrivateGitFolder } from "../../git/private-folder";
import { resetWorktree } from "../../git/reset";
import { SavedSetup } from "../../git/saved-setup";
import { createWorktree, isWhole, type Place } from "../../git/worktree";
import { variablesForCopies } from "../../sessions/services/plan";
import type { Lease } from "../../store/worktrees";
import { serviceDataOf } from "../../system/beside-worktree";
import { remove } from "../../system/remove";
import type { ProjectContext } from "../state/project-context";
import { type Leased, release, worktreePath } from "./pool";

type Job = { context: ProjectContext; worktree: Leased; place: Place };

/** Only worktrees for checks have a saved set-up. A builder may change what set-up made. */
export function savedSetupOf(
  context: Pick<ProjectContext, "home" | "project" | "repository">,
  worktree: Leased,
): SavedSetup | undefined {
  if (worktree.pool !== "checks") return undefined;
  return new SavedSetup(context.repository, worktreePath(context, context.project, worktree));
}

/** A worktree that was only half made, is damaged or has been deleted is made again from nothing. */
export async function ensureWhole(
  context: ProjectContext,
  worktree: Leased,
  commit: string,
): Promise<Place> {
  const path = worktreePath(context, context.project, worktree);
  const known = worktree.gitDir === null ? undefined : { path, gitDir: worktree.gitDir };
  if (known && isWhole(known)) return known;
  if (worktree.lease.ready) {
    release(context.store, worktree);
    throw new Error(`The worktree ${path} was deleted while it was in use.`);
  }
  context.store.worktrees.update(worktree.id, { gitDir: null, setupStamp: null, kept: [] });
  const place = await createWorktree(context.repository, path, commit);
  context.store.worktrees.update(worktree.id, { gitDir: place.gitDir });
  return place;
}

export async function checkOut(
  { context, worktree, place }: Job,
  target: { commit: string; head: string; kept: string[] },
  state: Pick<Lease, "ready" | "installing">,
): Promise<void> {
  await resetWorktree(context.repository, place, target).catch((error: unknown) => {
    if (!(error instanceof Refusal)) context.store.worktrees.update(worktree.id, { gitDir: null });
    throw error;
  });
  const isConfined = context.settings.sandbox.mode !== "off";
  // The operator's own tools need their worktree to be part of their repository.
  if (!state.ready || (isConfined && !worktree.lease.isOperators))
    await usePrivateGitFolder(context.repository, place, isConfined);
  const saved = savedSetupOf(context, worktree);
  if (state.ready) await saved?.restore(target);
  await remove(serviceDataOf(place.path));
  const copied = await copyInto(
    context.repository,
    place,
    context.config.copy,
    target.kept,
    variablesForCopies(context),
  );
  if (!state.ready) await saved?.begin(target.commit);
  context.store.worktrees.update(worktree.id, {
    lease: { ...worktree.lease, installing: undefined, ...state, copied },
  });
}
