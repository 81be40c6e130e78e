// Forms a batch: which ready changes go in, each on top of the one before.
import { randomUUID } from "node:crypto";
import { landingQuestion } from "../../core/decisions/questions";
import type { Batch, BatchEntry } from "../../core/tasks/batch";
import { commitMessage } from "../../core/tasks/commit-message";
import { dispatchOrder } from "../../core/tasks/dispatch";
import { park } from "../../core/tasks/moves";
import type { Task, Tip } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import { conflictWords, transplant } from "../../git/changes";
import { raise } from "../decisions/raise";
import type { Line } from "../state/context";
import { checkSubject, recipeOf } from "../runs/checks";
import type { Site } from "../state/project-context";
import { applyHalt, haltOn, moveTask } from "../state/transitions";
import { beforeAnyVote } from "./auto-run";
import { batchLimitOf, isolateError } from "./isolate";
import { returnForMessage, returnFree } from "./send-back";
import type { Way } from "./methods";

export function landingTasks(line: Line, projectId: number): Task[] {
  const tasks = line.store.tasks
    .open()
    .filter((task) => task.projectId === projectId && task.state === "landing");
  return tasks.toSorted(dispatchOrder);
}

export function needsApproval(site: Site, task: Task): boolean {
  return site.config.land.approval === "ask" && !task.progress.approved;
}

export function isStillReady(site: Site, { taskId, attempt }: BatchEntry): boolean {
  const task = site.store.tasks.get(taskId);
  if (task.state !== "landing" || task.progress.attempt !== attempt) return false;
  return !needsApproval(site, task) && !site.store.messages.hasUnheardNote(taskId);
}

function askToLand(site: Site, task: Task): void {
  const because = "It has passed its gates and waits for your approval to land.";
  moveTask(site, task, (now) => raise(site, now, landingQuestion(now, site.trunk), { because }));
}

/** Puts the task's change on top of the stack, or says why it must wait for another batch. */
async function stackOne(
  site: Site,
  way: Way,
  task: Task,
  top: Tip,
  isFirst: boolean,
): Promise<BatchEntry | void> {
  if (returnForMessage(site, task)) return;
  if (needsApproval(site, task)) return askToLand(site, task);
  if (way.takeAsIs(site, task)) return;

  const { candidate, work, attempt } = task.progress;
  const own = candidate ?? work;
  if (!own) throw new Error(`Task ${task.id} reached the merge queue with no snapshot.`);
  const { change, conflict } = await transplant(site.repository.git, own, top, commitMessage(task));
  if (!conflict && change.tree !== top.tree) return { taskId: task.id, attempt, change };
  // Higher up, the clash may be with a change that never lands. The next batch will tell.
  if (!isFirst) return;
  if (conflict) return returnFree(site, task, conflictWords(site.trunk, conflict));
  const obstacle = {
    because: `${site.trunk} already has all of this change.`,
    next: "Cancel it, or tell the builder what is still missing.",
  };
  moveTask(site, task, (now) => park(now, forOperator(obstacle)));
}

async function stackAll(site: Site, way: Way, base: Tip): Promise<BatchEntry[]> {
  const entries: BatchEntry[] = [];
  let top = base;
  let limit = way.mostPerBatch;
  for (const task of landingTasks(site, site.project.id)) {
    if (entries.length === limit) break;
    if ((task.target ?? site.trunk) !== site.trunk) continue;
    if (entries.length >= batchLimitOf(site, task.id)) continue;
    const entry = await stackOne(site, way, task, top, entries.length === 0).catch(
      (error: unknown) => applyHalt(site, task, haltOn(site, site.project.id, error)),
    );
    if (!entry) continue;
    entries.push(entry);
    limit = Math.min(limit, batchLimitOf(site, task.id));
    top = { commit: entry.change.commit, tree: entry.change.tree };
  }
  return entries;
}

async function batchOf(
  site: Site,
  way: Way,
  base: Tip,
  stacked: BatchEntry[],
): Promise<Batch | null> {
  const entries = await beforeAnyVote(site, base, stacked);
  const top = entries.at(-1)?.change;
  if (!top) return null;

  const hasPassed = site.store.checkRuns.hasPassed(site.project.id, checkSubject(site, top.tree));
  const batch = {
    id: randomUUID(),
    base,
    recipe: recipeOf(site),
    entries,
    good: hasPassed ? entries.length : 0,
    bad: null,
  };
  // Checks are dear, so a change that could not land anyway is taken out before they run.
  return hasPassed || (await way.mayLand(site, batch)) ? batch : null;
}

export async function stack(site: Site, way: Way, base: Tip): Promise<Batch | null> {
  const stacked = await stackAll(site, way, base);
  return batchOf(site, way, base, stacked).catch((error: unknown) => {
    isolateError(site, stacked, error);
    return null;
  });
}
