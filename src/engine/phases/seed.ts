// A first round with no agent: the engine makes the change itself.
import { commitMessage } from "../../core/changes/commit-message";
import { withProgress } from "../../core/tasks/moves";
import { type Change, NO_BUILDER, type Seed, type Task } from "../../core/tasks/task";
import { commitTree } from "../../git/changes";
import { keepWork, workRef } from "../../git/work-refs";
import { importCommits } from "../../git/import";
import { tipsOf } from "../../git/repository";
import { type Site, trunkTip } from "../site";
import { type Halt, pending, ready, type Step } from "../step";
import { moveTask } from "../transitions";

/** A revert is a change from the commit back to its parent, put on trunk like any other. */
async function changeFrom(site: Site, task: Task, seed: Seed): Promise<Step<Change>> {
  const { repository } = site;
  const message = commitMessage(task, NO_BUILDER.model);
  if ("revert" in seed) {
    const { revert, since = `${revert}^` } = seed;
    const [base, parent] = await tipsOf(repository.git, [revert, since]);
    const change = await commitTree(repository.git, { tree: parent.tree, base }, message);
    await keepWork(repository.git, task, change.commit);
    return ready(change);
  }
  const trunk = await trunkTip(site);
  if (trunk.kind !== "ready") return trunk;
  const [ref, base] = [workRef(task), trunk.value];
  // A try that was cut short may have left the ref elsewhere.
  await keepWork(repository.git, task, base.commit);
  await importCommits(repository.git, [{ ref, parent: base.commit, message, files: seed.files }]);
  const [tip] = await tipsOf(repository.git, [ref]);
  return ready({ ...tip, base });
}

export async function sow(site: Site, task: Task, seed: Seed): Promise<Halt> {
  const made = await changeFrom(site, task, seed);
  if (made.kind !== "ready") return made;
  const report = { status: "done", summary: seed.summary } as const;
  const progress = { work: made.value, report, builtBy: NO_BUILDER, seed: null, rounds: 1 };
  moveTask(site, task, (now) => withProgress(now, { ...progress, stage: "gates" }));
  return pending;
}
