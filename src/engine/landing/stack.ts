// Forms a batch: which ready changes go in, each on top of the one before.
import { randomUUID } from "node:crypto";
import { landingQuestion } from "../../core/decisions/questions";
import type { Batch, BatchEntry } from "../../core/tasks/batch";
import { commitMessage } from "../../core/tasks/commit-message";
import { dispatchOrder } from "../../core/tasks/dispatch";
import { park } from "../../core/tasks/moves";
import type { Task, Tip } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import { commitTree, conflictWords, rebaseChange } from "../../git/changes";
import type { Store } from "../../store/store";
import { raise } from "../decisions/raise";
import { checkSetupDigest, checkSubject } from "../runs/checks";
import type { ProjectContext } from "../state/project-context";
import { applyHalt, haltOn, moveTask } from "../state/transitions";
import { entriesNeedingNoVote } from "./auto-run";
import { batchLimitOf, isolateError } from "./isolate";
import type { LandingMethod } from "./methods";
import { returnForMessage, returnToBuilder } from "./send-back";

export function landingTasks(store: Store, projectId: number): Task[] {
  const tasks = store.tasks
    .open()
    .filter((task) => task.projectId === projectId && task.state === "landing");
  return tasks.toSorted(dispatchOrder);
}

export function needsApproval(context: Pick<ProjectContext, "config">, task: Task): boolean {
  return context.config.land.approval === "ask" && !task.progress.approved;
}

export function isStillReady(
  context: Pick<ProjectContext, "config" | "store">,
  { taskId, attempt }: BatchEntry,
): boolean {
  const task = context.store.tasks.get(taskId);
  if (task.state !== "landing" || task.progress.attempt !== attempt) return false;
  return !needsApproval(context, task) && !context.store.messages.hasUnheardNote(taskId);
}

function askToLand(context: Pick<ProjectContext, "now" | "store" | "trunk">, task: Task): void {
  const because = "It has passed its gates and waits for your approval to land.";
  moveTask(context, task, (now) =>
    raise(context, now, landingQuestion(now, context.trunk), { because }),
  );
}

/** Puts the task's change on top of the stack, or says why it must wait for another batch. */
async function stackOne(
  context: ProjectContext,
  method: LandingMethod,
  task: Task,
  top: Tip,
  isFirst: boolean,
): Promise<BatchEntry | void> {
  if (returnForMessage(context, task)) return;
  if (needsApproval(context, task)) return askToLand(context, task);
  if (method.takeAsIs(context, task)) return;

  const { candidate, work } = task.build;
  const { git } = context.repository;
  const message = commitMessage(task);
  // A snapshot has an older message, and a check may read that.
  const own = candidate ?? (work && (await commitTree(git, work, message)));
  if (!own) throw new Error(`Task ${task.id} reached the merge queue with no snapshot.`);
  const { change, conflict } = await rebaseChange(git, own, top, message);
  if (!conflict && change.tree !== top.tree)
    return { taskId: task.id, attempt: task.progress.attempt, change };
  // Higher up, the clash may be with a change that never lands. The next batch will tell.
  if (!isFirst) return;
  if (conflict) return returnToBuilder(context, task, conflictWords(context.trunk, conflict));
  const obstacle = {
    because: `${context.trunk} already has all of this change.`,
    next: "Cancel it, or tell the builder what is still missing.",
  };
  moveTask(context, task, (now) => park(now, forOperator(obstacle)));
}

async function stackAll(
  context: ProjectContext,
  method: LandingMethod,
  base: Tip,
): Promise<BatchEntry[]> {
  const entries: BatchEntry[] = [];
  let top = base;
  let limit = method.maxPerBatch;
  for (const task of landingTasks(context.store, context.project.id)) {
    if (entries.length === limit) break;
    if ((task.target ?? context.trunk) !== context.trunk) continue;
    if (entries.length >= batchLimitOf(context.store, task.id)) continue;
    const entry = await stackOne(context, method, task, top, entries.length === 0).catch(
      (error: unknown) => applyHalt(context, task, haltOn(context, context.project.id, error)),
    );
    if (!entry) continue;
    entries.push(entry);
    limit = Math.min(limit, batchLimitOf(context.store, task.id));
    top = { commit: entry.change.commit, tree: entry.change.tree };
  }
  return entries;
}

async function batchOf(
  context: ProjectContext,
  method: LandingMethod,
  base: Tip,
  stacked: BatchEntry[],
): Promise<Batch | null> {
  const entries = await entriesNeedingNoVote(context, base, stacked);
  const top = entries.at(-1)?.change;
  if (!top) return null;

  const hasPassed = context.store.checkRuns.hasPassed(
    context.project.id,
    checkSubject(context, top.tree),
  );
  const batch = {
    id: randomUUID(),
    base,
    setupDigest: checkSetupDigest(context),
    entries,
    good: hasPassed ? entries.length : 0,
    bad: null,
  };
  // Checks are costly, so a change that could not land anyway is taken out before they run.
  return hasPassed || (await method.mayLand(context, batch)) ? batch : null;
}

export async function stack(
  context: ProjectContext,
  method: LandingMethod,
  base: Tip,
): Promise<Batch | null> {
  const stacked = await stackAll(context, method, base);
  return batchOf(context, method, base, stacked).catch((error: unknown) => {
    isolateError(context, stacked, error);
    return null;
  });
}
