// Takes landed work back: a revert for each task, and then a rework.
import { sections } from "../../core/markdown";
import { Refusal } from "../../core/refusal";
import { numbered } from "../../core/tasks/dispatch";
import { cancel, edit, retry } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import { OPERATOR } from "../../core/workflows/prompt";
import { isSeeded } from "../../core/workflows/workflow";
import type { Store } from "../../store/store";
import { restoreNotes } from "../memory/writing";
import type { ProjectContext } from "../state/project-context";
import { logTaskEvent, moveTask } from "../state/transitions";
import { targetAfter } from "./branches";
import { fileTask, MAX_TITLE_CHARACTERS } from "./tasks";

/** Taking a change back removes its tests and what it exported, by design. */
const A_REVERT_MAY = ["tests:*", "interface:*", "facade:*"];

const titled = (verb: string, { id, title }: Task): string =>
  clip(`${verb} #${id}: ${title}`, MAX_TITLE_CHARACTERS);

function fileRevert(context: ProjectContext, task: Task, reason: string, after: number[]): Task {
  const commit = task.commit ?? "";
  const summary = `This reverts commit ${commit}.\n\n${reason}`;
  return fileTask(context, {
    title: titled("Revert", task),
    body: summary,
    workflow: "revert",
    target: targetAfter(context, task),
    allow: A_REVERT_MAY,
    priority: context.store.tasks.frontPriority(),
    undoes: task.id,
    seed: { summary, revert: commit },
    after,
  });
}

function fileRework(context: ProjectContext, task: Task, reason: string, after: number): Task {
  const { priority, stream, budgetUsd } = task;
  // An item's workflow would start the whole run again.
  const workflow = task.parent === null ? task.workflow : "feature";
  const contract = context.store.tasks.contract(task.id);
  const history = `A first version landed as ${task.commit}, and was taken back. Build it again, heeding why:`;
  const body = sections(contract.body, history, reason);
  const title = titled("Rework", task);
  return fileTask(context, {
    ...contract,
    title,
    body,
    workflow,
    target: targetAfter(context, task),
    priority,
    stream,
    budgetUsd,
    generation: task.generation,
    standsFor: task.id,
    reads: task.origin.reads,
    after: [after],
  });
}

/** Makes unstarted dependents wait, so they do not build on work that is being reverted. */
function holdDependents(store: Store, task: Task, until: Task): void {
  const waiting = store.tasks.dependents(task.id).filter(({ progress }) => progress.rounds === 0);
  for (const { id } of waiting) {
    const after = store.tasks.dependencies(id).map((dependency) => dependency.id);
    store.tasks.setDependencies(id, [...after, until.id]);
  }
}

function refuseSecondRevert(store: Store, { id }: Task): void {
  const revert = store.tasks.revertOf(id);
  if (!revert || revert.state === "cancelled") return;
  throw new Refusal(`#${id} is already undone by #${revert.id}.`, `Look at #${revert.id}.`);
}

/** A task has one revert at most, so one that was cancelled is taken up again. */
function queueRevert(context: ProjectContext, task: Task, reason: string, after: number[]): Task {
  const { tasks } = context.store;
  const cancelled = tasks.revertOf(task.id);
  if (!cancelled) return fileRevert(context, task, reason, after);
  tasks.setDependencies(cancelled.id, after);
  const toFront = (now: Task): Task => edit(retry(now), { priority: tasks.frontPriority() });
  moveTask(context, cancelled, toFront, `Taken up again, as you undid #${task.id}: ${reason}`);
  return cancelled;
}

/** An earlier undo may have filed a rework, which has waited for its cancelled revert ever since. */
function earlierRework(store: Store, task: Task): Task | undefined {
  const waitsForRevert = ({ id }: Task): boolean =>
    store.tasks.dependencies(id).some((one) => store.tasks.get(one.id).undoes !== null);
  return store.tasks
    .ofProject(task.projectId)
    .filter(({ origin, progress }) => origin.standsFor === task.id && progress.rounds === 0)
    .findLast(waitsForRevert);
}

/** Keeps an earlier rework, since the operator may have edited it. */
function queueRework(context: ProjectContext, task: Task, reason: string, after: number): Task {
  const { store } = context;
  const earlier = earlierRework(store, task);
  if (!earlier) return fileRework(context, task, reason, after);
  store.tasks.setDependencies(earlier.id, [after]);
  store.messages.add(earlier.id, { round: 0, from: OPERATOR, text: reason });
  moveTask(context, earlier, retry, `Taken up again, as you undid #${task.id}: ${reason}`);
  return earlier;
}

function dropRework(context: ProjectContext, task: Task, revert: Task): void {
  const earlier = earlierRework(context.store, task);
  if (!earlier) return;
  context.store.tasks.replaceDependency(earlier.id, [revert.id]);
  if (earlier.state !== "cancelled")
    moveTask(context, earlier, cancel, `Cancelled, as you undid #${task.id} with no rework.`);
}

/** Reverts the latest first, and reworks once all are reverted. Says what it has filed. */
export function fileReverts(
  context: ProjectContext,
  landed: Task[],
  reason: string,
  rework: boolean,
): string {
  for (const task of landed) refuseSecondRevert(context.store, task);
  const reverts: Task[] = [];
  for (const task of landed.toSorted((a, b) => b.changedAtMs - a.changedAtMs || b.id - a.id)) {
    const after = reverts.slice(-1).map(({ id }) => id);
    reverts.push(queueRevert(context, task, reason, after));
  }
  const last = reverts.at(-1);
  if (!last) return "";
  const reworks = landed.flatMap((task) => {
    const workflow = context.definitions.workflows.get(task.workflow);
    const again =
      rework && workflow && !isSeeded(workflow)
        ? [queueRework(context, task, reason, last.id)]
        : [];
    if (again.length === 0) dropRework(context, task, last);
    holdDependents(context.store, task, again[0] ?? last);
    restoreNotes(context, task, reason);
    logTaskEvent(context, task, `You took it back: ${reason}`);
    return again;
  });
  const then = reworks.length > 0 ? ` Then ${numbered(reworks)} builds it again.` : "";
  const flows = context.store.suggestions
    .keptFlows(context.project.id)
    .filter((flow) => landed.some(({ id }) => id === flow.taskId))
    .map(({ text }) => ` The kept flow "${text}" no longer runs.`);
  return `${numbered(reverts)} reverts ${numbered(landed)} through the merge queue.${then}${flows.join("")}`;
}
