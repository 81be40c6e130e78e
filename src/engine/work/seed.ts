// A first round with no agent: the engine makes the change itself, or takes it from a submitted branch.
import { commitMessage } from "../../core/tasks/commit-message";
import { update } from "../../core/tasks/moves";
import { type Change, NO_BUILDER, type Seed, type Task } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import { commitTree } from "../../git/changes";
import { importCommits } from "../../git/fast-import";
import { tipsOf } from "../../git/repository";
import { dropWork, keepWork, workRef } from "../../git/work-refs";
import { landedChange } from "../state/landed-change";
import { type ProjectContext, trunkTip } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";

type Seeded = { change: Change; summary: string };

/** A revert is a change from the commit back to its parent, put on trunk like any other. */
async function revertOf(
  context: ProjectContext,
  task: Task,
  summary: string,
): Promise<Step<Seeded>> {
  const { git } = context.repository;
  const undone = context.store.tasks.get(task.undoes ?? 0);
  const span = await landedChange(context, undone);
  if (!span) {
    return waitFor({
      because: `No branch has a commit that is #${undone.id}'s alone, and git no longer has the one that landed.`,
      next: `If ${context.trunk} still has its change, add a task that takes it out. Then cancel this one.`,
      wake: context.whenTrunkOrConfigChanges,
    });
  }
  const [base, parent] = await tipsOf(git, [span.after, span.before]);
  const message = commitMessage(task, NO_BUILDER);
  const change = await commitTree(git, { tree: parent.tree, base }, message);
  return ready({ change, summary: summary.replace(undone.commit ?? base.commit, base.commit) });
}

async function branchOf(
  { repository: { git } }: ProjectContext,
  task: Task,
  seed: Extract<Seed, { commit: string }>,
): Promise<Step<Seeded>> {
  if ((await git.attempt(["cat-file", "-e", seed.commit])).code !== 0) {
    const because = `Git no longer has the commit that was submitted, ${seed.commit.slice(0, 7)}.`;
    return waitFor(forOperator({ because, next: "Submit the branch again." }));
  }
  const [base, { tree }] = await tipsOf(git, [seed.base, seed.commit]);
  const change = await commitTree(git, { tree, base }, commitMessage(task));
  return ready({ change, summary: seed.summary });
}

async function changeFrom(context: ProjectContext, task: Task, seed: Seed): Promise<Step<Seeded>> {
  const { git } = context.repository;
  if ("revert" in seed) return revertOf(context, task, seed.summary);
  if ("commit" in seed) return branchOf(context, task, seed);
  const trunk = await trunkTip(context);
  if (trunk.kind !== "ready") return trunk;
  const [ref, base] = [workRef(task), trunk.value];
  // A try that was cut short may have left its refs elsewhere.
  await dropWork(git, [task]);
  const message = commitMessage(task, NO_BUILDER);
  await importCommits(git, [{ ref, parent: base.commit, message, files: seed.files }]);
  const [tip] = await tipsOf(git, [ref]);
  return ready({ change: { ...tip, base }, summary: seed.summary });
}

export async function applySeed(context: ProjectContext, task: Task, seed: Seed): Promise<Halt> {
  const made = await changeFrom(context, task, seed);
  if (made.kind !== "ready") return made;
  const { change: work, summary } = made.value;
  await keepWork(context.repository.git, task, work.commit);
  const report = { status: "done", summary } as const;
  // Only the engine's own change is spared gates. Nobody knows who, or what, wrote a branch.
  const builtBy = task.origin.submitted ? { model: "unknown", lineage: "unknown" } : NO_BUILDER;
  const build = { work, report, builtBy, seed: null };
  moveTask(context, task, (now) => update(now, { build, progress: { stage: "gates", rounds: 1 } }));
  return pending;
}
