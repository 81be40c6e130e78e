// The commands that change what an open task asks for, or where it lands.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Contract } from "../../../core/contract";
import { Refusal } from "../../../core/refusal";
import { subjectOfTask } from "../../../core/tasks/commit-message";
import { reopen, retarget, retitle, retry } from "../../../core/tasks/moves";
import { isTakenOver } from "../../../core/tasks/take-over";
import { isFinished, type Task } from "../../../core/tasks/task";
import { awaitsAnswer } from "../../../core/tasks/wait";
import { REPLY } from "../../../core/workflows/workflow";
import { openOnto } from "../../filing/branches";
import { MAX_TITLE_CHARACTERS } from "../../filing/tasks";
import type { HomeContext } from "../../state/context";
import { contextOfTask } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { follow } from "../../work/flow/follow";
import { allow, body, branchName, criteria, ontoEvent } from "./add";
import { shortText, taskCommand, taskId } from "./command";

/** Reopens work built to the old contract. Adding only a permission needs no new round. */
function afterAmendment(task: Task, isRewritten: boolean): Task {
  if (isTakenOver(task)) return task;
  const { stage, rounds } = task.progress;
  const { report } = task.build;
  const isStopped = awaitsAnswer(task.wait);
  const isBuilt = stage !== "work" && report?.status !== "escalate";
  if (!isRewritten && isBuilt) return isStopped ? retry(task) : task;
  return isStopped || (isRewritten && rounds > 0) ? reopen(task) : task;
}

/** Each of these returns what to tell the operator, or nothing if the task is already so. */
function amendContract(
  context: HomeContext,
  task: Task,
  changes: Partial<Contract> & Pick<Contract, "allow">,
): string | undefined {
  const old = context.store.tasks.contract(task.id);
  const contract = {
    body: changes.body ?? old.body,
    criteria: changes.criteria ?? old.criteria,
    allow: [...new Set([...old.allow, ...changes.allow])],
  };
  if (isDeepStrictEqual(contract, old)) return undefined;
  const version = context.store.tasks.amend(task.id, contract);
  context.store.duePages.markDue(task.projectId, "contract", task.id);
  const isRewritten = !isDeepStrictEqual({ ...contract, allow: old.allow }, old);
  const event = `You edited the task. This is version ${version}.`;
  // A result awaiting approval was made for the old contract, so it is redone, as after a reply.
  const isStale = isRewritten && task.wait?.choices?.includes(REPLY);
  const move = (now: Task): Task =>
    isStale ? follow(contextOfTask(context, task), now, REPLY) : afterAmendment(now, isRewritten);
  moveTask(context, task, move, event);
  return `#${task.id} is edited. This is version ${version}.`;
}

function amendBranch(context: HomeContext, task: Task, onto?: string): string | undefined {
  if (onto === undefined || onto === task.target) return undefined;
  const tie = [
    context.store.pullRequests.liveOf(task.id) && "has a pull request",
    task.parent !== null && `is an item of #${task.parent}`,
    task.progress.itemTasks.length > 0 && "has items under way",
    isTakenOver(task) && "is taken over",
  ].find(Boolean);
  if (tie) {
    const because = `#${task.id} ${tie}, so it stays on ${task.target}.`;
    throw new Refusal(because, 'Cancel it, and add it again for the other branch ("--onto").');
  }
  const { trunk } = openOnto(context, task.projectId, onto);
  moveTask(context, task, (now) => retarget(now, trunk), ontoEvent(trunk));
  return `#${task.id} now builds on ${trunk} and lands there.`;
}

function amendTitle(context: HomeContext, task: Task, title?: string): string | undefined {
  if (title === undefined || (title === task.title && title === subjectOfTask(task)))
    return undefined;
  const { queued, handedOver } = context.store.pullRequests.liveOf(task.id) ?? {};
  if (queued ?? handedOver) {
    const because = `The forge has been asked to merge #${task.id}, so its title stays.`;
    throw new Refusal(because, "To stop it, cancel it.");
  }
  moveTask(context, task, (now) => retitle(now, title), `Renamed from: ${task.title}`);
  context.store.duePages.markDue(task.projectId, "contract", task.id);
  return `#${task.id} is renamed.`;
}

export const rename = taskCommand({
  input: z.object({ id: taskId, title: shortText(MAX_TITLE_CHARACTERS) }),
  isAvailable: ({ state }) => !isFinished(state),
  otherwise: { cannot: "be renamed", next: "Choose a task that is still open." },
  run: (context, task, { title }) =>
    amendTitle(context, task, title) ?? `#${task.id} already has that title.`,
});

/** A description or criteria replace the old ones. Permissions are added. */
export const amend = taskCommand({
  input: z.object({
    id: taskId,
    title: shortText(MAX_TITLE_CHARACTERS).optional(),
    body: body.optional(),
    criteria: criteria.optional(),
    allow: allow.default([]),
    onto: branchName.optional(),
  }),
  isAvailable: ({ state }) => !isFinished(state),
  otherwise: { cannot: "be edited", next: "Add a new task." },
  run(context, { id }, changes) {
    const task = (): Task => context.store.tasks.get(id);
    const said = [
      amendBranch(context, task(), changes.onto),
      amendContract(context, task(), changes),
      amendTitle(context, task(), changes.title),
    ].filter(Boolean);
    if (said.length > 0) return said.join(" ");
    const next = "Give a new title, description or criteria, a permission or another branch.";
    throw new Refusal(`That changes nothing in #${id}.`, next, "input");
  },
});
