// Gives a worktree a copy of what set-up made for the checks, where no agent has been, in place of another run.
import { existsSync } from "node:fs";
import { cacheOf } from "../../sessions/access/caches";
import { ownCacheOf, removeCaches } from "../../system/beside-worktree";
import { Turns } from "../../system/turns";
import type { ProjectContext } from "../state/project-context";
import { ensureWhole, savedSetupOf } from "./check-out";
import { type Leased, pooled, worktreePath } from "./pool";

/** The first copy fills the cache that the later ones share. */
const turns = new Turns();

async function copyFromChecks(
  context: ProjectContext,
  worktree: Leased,
  commit: string,
  stamp: string,
): Promise<boolean> {
  const { store, project } = context;
  const others = pooled(store, project.id).filter(
    ({ id, setupStamp }) => id !== worktree.id && setupStamp === stamp,
  );
  const source = others.find(({ pool }) => pool === "checks");
  const original = source && savedSetupOf(context, source);
  if (!original || !(await original.serves(commit))) return false;
  const path = worktreePath(context, project, worktree);
  const cache = cacheOf(context, path);
  // The engine never writes into a cache that agents have used, so only a run of set-up can add to that.
  const isShared = cache !== ownCacheOf(path);
  if (isShared && existsSync(cache) && !others.some(({ pool }) => pool === "agents")) return false;

  await ensureWhole(context, { ...worktree, gitDir: null }, commit);
  await removeCaches(path);
  const { kept } = source;
  const saved = savedSetupOf(context, worktree);
  try {
    await original.copyTo({ worktree: path, cache, saved }, { commit, kept });
  } catch {
    // Set-up runs instead, in a worktree made from nothing.
    await removeCaches(path);
    return false;
  }
  store.worktrees.update(worktree.id, { setupStamp: stamp, kept });
  return true;
}

/** False if set-up has to run. Without the sandbox it always does, since it may have written anywhere. */
export async function copySetUp(
  context: ProjectContext,
  worktree: Leased,
  commit: string,
  stamp: string,
): Promise<boolean> {
  if (context.settings.sandbox.mode === "off") return false;
  return turns.take(context.repository.gitDir, () =>
    copyFromChecks(context, worktree, commit, stamp),
  );
}
