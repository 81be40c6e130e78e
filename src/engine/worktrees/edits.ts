// Makes a builder's files the task's work, wherever the builder ran.
import { type Loss, withLosses } from "../../core/changes/losses";
import { commitMessage } from "../../core/tasks/commit-message";
import { update } from "../../core/tasks/moves";
import type { Change } from "../../core/tasks/task";
import type { Ending } from "../../core/workflows/session";
import { commitTree } from "../../git/changes";
import type { Repository } from "../../git/repository";
import type { Snapshot } from "../../git/snapshot";
import { keepWork } from "../../git/work-refs";
import type { Session } from "../../store/sessions";
import type { HomeContext, StoreContext } from "../state/context";
import { repositoryOf } from "../state/project-context";
import { moveTask } from "../state/transitions";

export type Edits = { work: Change; losses: Loss[] };

export async function commitEdits(
  context: Pick<HomeContext, "env" | "home" | "store">,
  taskId: number,
  { session, ending }: { session: Session; ending: Ending },
  snapshotOn: (repository: Repository, base: string) => Snapshot | Promise<Snapshot>,
): Promise<Edits> {
  const repository = repositoryOf(context, context.store.projects.get(session.projectId));
  const task = context.store.tasks.get(taskId);
  const base = task.build.work?.base;
  if (!base) throw new Error(`Task ${taskId} ran a builder without a base.`);
  const { tree, losses } = await snapshotOn(repository, base.commit);
  const message = commitMessage(task, { model: ending.model ?? session.model });
  const work = await commitTree(repository.git, { tree, base }, message);
  await keepWork(repository.git, task, work.commit);
  return { work, losses };
}

export function recordWork(context: StoreContext, taskId: number, { work, losses }: Edits): void {
  moveTask(context, context.store.tasks.get(taskId), (now) =>
    update(now, { build: { work, losses: withLosses(now.build.losses, losses) } }),
  );
}
