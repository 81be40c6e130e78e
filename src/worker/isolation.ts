// Runs an evaluation's order apart from the project's other objects, worktrees and caches on this worker.
import { join } from "node:path";
import { copyUntracked, isolatedCopy } from "../git/isolated";
import { isolatedGrants } from "../sessions/access/host";
import { remove } from "../system/remove";
import { workerFolders } from "./context";
import { Pool } from "./pool";
import type { Assignment } from "./workplace";

export async function inIsolation<T>(
  assignment: Assignment,
  work: (assignment: Assignment, pool: Pool) => Promise<T>,
): Promise<T> {
  const { worker, order, settings, repository: shared, folder } = assignment;
  const own = join(
    workerFolders(worker.home).worktrees,
    `${order.run.slice(0, 8)}-${folder.attempt}`,
  );
  try {
    const history = { commit: order.parcel.commit, branch: "main" };
    const repository = await isolatedCopy(shared, join(own, "repository"), history);
    await copyUntracked(shared, repository, order.copy);
    const grants = {
      [repository.root]: isolatedGrants({ env: worker.env, settings, project: shared }),
    };
    const sandbox = { ...settings.sandbox, grants };
    return await work(
      { ...assignment, repository, settings: { ...settings, sandbox } },
      new Pool(own),
    );
  } finally {
    await remove(own);
  }
}
