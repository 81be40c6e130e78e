// Puts a commit's files in a leased worktree.
import { Refusal } from "../../core/refusal";
import { copyInto } from "../../git/copies";
import { copyList } from "../../git/copy-list";
import { giveSubmodulesGitFolders, usePrivateGitFolder } from "../../git/private-folder";
import { resetWorktree, type Target } from "../../git/reset";
import { SavedSetup } from "../../git/saved-setup";
import { siblingsOf } from "../../git/siblings";
import { createWorktree, isWhole, type Place } from "../../git/worktree";
import { linkSiblings } from "../../sessions/access/sibling-links";
import { variablesForCopies } from "../../sessions/services/plan";
import type { Lease, Worktree } from "../../store/worktrees";
import { serviceDataOf } from "../../system/beside-worktree";
import { remove } from "../../system/remove";
import type { ProjectContext } from "../state/project-context";
import { logEvent } from "../state/transitions";
import { decryptedFor, unmatchedNotes } from "./differences";
import { type Leased, release, worktreePath } from "./pool";

type Job = { context: ProjectContext; worktree: Leased; place: Place };

/** Only worktrees for checks have a saved set-up. A builder may change what set-up made. */
export function savedSetupOf(
  context: Pick<ProjectContext, "home" | "project" | "repository">,
  worktree: Worktree,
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

function sayOnce(context: ProjectContext, { lease: { taskId } }: Leased, notes: string[]): void {
  if (taskId === null || notes.length === 0) return;
  const said = context.store.events.ofTask(taskId).map(({ text }) => text);
  for (const note of notes.filter((one) => !said.includes(one)))
    logEvent(context, { projectId: context.project.id, taskId }, note);
}

export async function checkOut(
  { context, worktree, place }: Job,
  target: Target,
  state: Pick<Lease, "ready" | "installing">,
): Promise<void> {
  const list = await copyList(context.repository, context.config.copy);
  sayOnce(context, worktree, await unmatchedNotes(context, list));
  await resetWorktree(context.repository, place, {
    ...target,
    decrypted: decryptedFor(context),
  }).catch((error: unknown) => {
    if (!(error instanceof Refusal)) context.store.worktrees.update(worktree.id, { gitDir: null });
    throw error;
  });
  const isConfined = context.settings.sandbox.mode !== "off";
  // The operator's own tools need their worktree to be part of their repository.
  if (!state.ready || (isConfined && !worktree.lease.isOperators))
    await usePrivateGitFolder(context.repository, place, isConfined);
  else await giveSubmodulesGitFolders(context.repository, place, place.gitDir);
  const saved = savedSetupOf(context, worktree);
  if (state.ready) await saved?.restore(target);
  linkSiblings(context, place.path, await siblingsOf(context.repository));
  await remove(serviceDataOf(place.path));
  const copied = await copyInto(
    context.repository,
    place,
    list,
    target.kept,
    variablesForCopies(context),
  );
  if (!state.ready) await saved?.begin(target.commit);
  context.store.worktrees.update(worktree.id, {
    lease: { ...worktree.lease, installing: undefined, ...state, copied },
  });
}
