// A task's side of a pull request: it says what the branch should hold, and waits for the keeper.
import { randomBytes } from "node:crypto";
import { carriesWorkOf, isSameChange, PULL_REQUEST_GATE } from "../../core/pull-requests/pull-request";
import { unlessRefused } from "../../core/refusal";
import type { Batch } from "../../core/tasks/batch";
import { waitOnForge } from "../../core/tasks/moves";
import type { Change, Task } from "../../core/tasks/task";
import { onForge } from "../../core/tasks/wait";
import { slug } from "../../core/text";
import type { GateRecord } from "../../core/verdicts/evidence";
import { upstreamRef } from "../../git/remote";
import { knownTip } from "../../git/repository";
import type { Submission } from "./submission";
import { recordFor } from "./verdicts";
import { type ProjectContext, waitForBranch } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { trunkOf } from "../state/target-branch";
import { moveTask } from "../state/transitions";
import { reaching } from "../forge/holds";
import { fetchTip, fetchTrunk } from "../forge/fetch-and-push";

/** Task numbers repeat from one machine to the next, so the name has a random end. */
function branchFor({ id, title }: Task): string {
  const parts = [id, slug(title, 4).replaceAll(/[^a-z\d-]/g, ""), randomBytes(3).toString("hex")];
  return `millwright/${parts.filter(Boolean).join("-")}`;
}

function turnToForge(context: ProjectContext, task: Task): Task {
  context.store.forgeWatches.update(task.projectId, {});
  const because = "Its pull request is being looked at.";
  return waitOnForge(task, { on: "forge", because, next: "It goes on by itself." });
}

/** Call it inside a move. */
function propose(context: ProjectContext, task: Task, change: Change): Task {
  const { pullRequests } = context.store;
  const { work, rounds: round } = task.progress;
  const origin = { change, work: work?.commit ?? "", round, isOutdated: false };
  const known = pullRequests.liveOf(task.id);
  const isCleared = known && carriesWorkOf(known, task) && isSameChange(known.change, change);
  if (known) pullRequests.update(known.id, { ...origin, ...(!isCleared && { cleared: null }) });
  else pullRequests.add(task, { ...origin, branch: branchFor(task) });
  return turnToForge(context, task);
}

/** A round starts from the forge's trunk. While the forge is away, the last that was seen will do. */
export async function catchUp(context: ProjectContext): Promise<Halt | undefined> {
  // The loss of a branch that the config no longer names holds only the tasks that are for it.
  const isTrunk =
    context.trunk === unlessRefused(() => trunkOf(context.home, context.repository, context.project));
  const reached = await reaching(context, (connection) =>
    isTrunk ? fetchTrunk(context, connection) : fetchTip(context, connection, context.trunk),
  );
  const { hold } = reached;
  if (!hold) return reached.value ? undefined : waitForBranch(context);
  if (hold.on === "forge" && (await knownTip(context.repository, upstreamRef(context.trunk))))
    return undefined;
  const { because, next, on } = hold;
  return waitFor(onForge({ because, next, on }));
}

/** Gives the record of the guards once they have passed for this work. */
export function clearGuards(submission: Submission, save: () => void): Step<GateRecord[]> {
  const { context, task, candidate } = submission;
  const known = context.store.pullRequests.liveOf(task.id);
  if (known?.cleared && carriesWorkOf(known, task))
    return ready([{ ...recordFor(submission, PULL_REQUEST_GATE, known.cleared), outcome: "passed" }]);
  save();
  moveTask(context, task, (now) => propose(context, now, candidate));
  return pending;
}

/** An update costs a run of CI, so the keeper says when it is a task's turn for one. */
export function returnToForge(context: ProjectContext, task: Task): boolean {
  const known = context.store.pullRequests.liveOf(task.id);
  if (!known || known.isOutdated || !carriesWorkOf(known, task)) return false;
  moveTask(context, task, (now) => turnToForge(context, now));
  return true;
}

/** The batch is one change on today's trunk, and has passed the checks there. */
export async function proposeBatch(context: ProjectContext, { entries }: Batch): Promise<Halt> {
  context.store.transaction(() => {
    for (const { taskId, attempt, change } of entries) {
      const task = context.store.tasks.get(taskId);
      if (task.state === "landing" && task.progress.attempt === attempt)
        moveTask(context, task, (now) => propose(context, now, change));
    }
    context.store.projects.update(context.project.id, { batch: null });
  });
  return pending;
}
