import * as z from "zod";
import { dollars } from "../../../core/capacity/cost";
import { chosenTier, sizes } from "../../../core/capacity/sizing";
import { Refusal } from "../../../core/refusal";
import { cycleThrough } from "../../../core/tasks/dispatch";
import * as moves from "../../../core/tasks/moves";
import { isTakenOver } from "../../../core/tasks/take-over";
import { isCheckOnly, isFinished, type Task } from "../../../core/tasks/task";
import { awaitsAnswer, kindOfWait } from "../../../core/tasks/wait";
import { REPLY } from "../../../core/workflows/workflow";
import type { Store } from "../../../store/store";
import { liftHolds, probeChannels } from "../../capacity/channels";
import { pollForgeNow } from "../../forge/holds";
import { suggestRule } from "../../learning/design-rules";
import { keptWords } from "../../repository/kept-work";
import { executorOf } from "../../runs/executors";
import { namesAttachment } from "../../state/attachments";
import type { HomeContext } from "../../state/context";
import { numberedFrom, taskToWaitFor } from "../../state/other-projects";
import { logTaskEvent, moveTask } from "../../state/transitions";
import { forgetWorkBranchFault } from "../../state/work-branch";
import { askAgain } from "../../worktrees/denials";
import { addOperatorMessage, takeBranch } from "./choose";
import { type Availability, freeText, taskCommand, taskId } from "./command";

const byId = z.object({ id: taskId });

export const cancel = taskCommand({
  cli: { name: "cancel", description: "stop a task, keeping its work" },
  input: byId,
  isAvailable: ({ state }) => !isFinished(state),
  isSettled: ({ state }) => state === "cancelled",
  otherwise: { cannot: "be cancelled", next: "To take it back, undo it." },
  run(context, task) {
    moveTask(context, task, moves.cancel, "Cancelled.");
    // Stop the sessions here, so that cancelling works while no engine runs.
    const items = context.store.tasks.itemsOf(task.id).filter(({ state }) => state === "cancelled");
    for (const { id } of [task, ...items].flatMap((one) => openSessions(context.store, one)))
      context.executor.stop(id);
    return `Cancelled #${task.id}.${keptWords(context, task)} A retry takes it up again.`;
  },
});

export function openSessions(store: Store, task: Task): { id: number; edits: boolean }[] {
  return store.sessions.open().filter((session) => session.taskId === task.id);
}

/** Requeues the task and clears remembered failures, since the operator may have fixed the cause. */
function putBackToWork(context: HomeContext, task: Task, event: string): void {
  context.store.checkRuns.forgetTrunkFailures(task.projectId);
  askAgain(context.store, task);
  if (task.wait?.topic === "capacity") probeChannels(context);
  if (task.state === "cancelled") liftHolds(context);
  if (task.wait?.topic === "unknownCost") context.store.ledger.acceptUnknown();
  forgetWorkBranchFault(context.store, task.projectId);
  pollForgeNow(context.store, task.projectId);
  const pullRequest = context.store.pullRequests.liveOf(task.id);
  if (pullRequest) context.store.pullRequests.update(pullRequest.id, { updates: 0 });
  // A task that waits on a ballot is at its gates. Reopening sends it back to its builder.
  moveTask(context, task, task.wait?.wake.by === "ballot" ? moves.reopen : moves.retry, event);
}

/** Refuses to retry an item whose parent no longer waits for it, as nothing would read its result. */
function refuseOutsideRun(store: Store, item: Task): void {
  const run = item.parent === null ? undefined : store.tasks.get(item.parent);
  if (!run || (run.state !== "cancelled" && run.progress.itemTasks.includes(item.id))) return;
  const canGoOn = run.state === "cancelled" || run.state === "failed";
  throw new Refusal(
    `#${item.id} is an item of #${run.id}, which no longer waits for it.`,
    canGoOn ? `Retry #${run.id} instead.` : "Add a new task for that part.",
  );
}

export const retry = taskCommand({
  cli: { name: "retry", description: "put a stopped task back in the queue" },
  recordsPath: true,
  input: byId,
  isAvailable: ({ state, wait }) =>
    state === "cancelled" ||
    wait?.topic === "stopped" ||
    (wait !== null && !wait.choices && kindOfWait(wait).canRetry),
  isSettled: ({ state }) => state === "queued",
  otherwise: {
    cannot: "be retried",
    next: 'Open the task to see what would move it, or run "millwright show".',
  },
  run(context, task) {
    if (task.state === "cancelled") refuseOutsideRun(context.store, task);
    putBackToWork(context, task, "Retried.");
    return `#${task.id} is back in the queue.${keptWords(context, task)}`;
  },
});

export const say = taskCommand({
  cli: {
    name: "say",
    description: "send a message to a task's builder, or reply in its conversation",
    args: { text: { syntax: "<text...>" } },
  },
  input: byId.extend({ text: freeText }),
  isAvailable: (task) => task.state !== "done" && !isCheckOnly(task),
  otherwise: { cannot: "take a message", next: "Add a new task." },
  run(context, task, { text }) {
    const id = addOperatorMessage(context, task, text);
    const builder = openSessions(context.store, task).find(({ edits }) => edits);
    if (builder) {
      const { isOnThisMachine } = executorOf(context, builder);
      if (!isOnThisMachine && namesAttachment(context, task.projectId, text))
        return `Kept for the next round of #${task.id}, since its worker cannot read the file.`;
      context.executor.say(builder.id, { id, text });
      return `Passed to the builder of #${task.id}. If it cannot take it now, it gets it next round.`;
    }
    if (task.wait?.choices?.includes(REPLY)) {
      takeBranch(context, task, REPLY);
      return `Passed to #${task.id}.`;
    }
    context.store.pullRequests.nudge("taskId", task.id);
    if (isTakenOver(task) || !awaitsAnswer(task.wait))
      return `Kept for the next round of #${task.id}.`;
    putBackToWork(context, task, "Back in the queue with your message.");
    // The operator is rejecting work that passed every gate, which suggests a missing rule.
    const rule = task.progress.stage === "land" ? suggestRule(context, [task], text) : "";
    return `#${task.id} is back in the queue with your message.${rule}`;
  },
});

export const fixTrunk = taskCommand({
  cli: { name: "fixes-trunk", description: "let a task run although trunk's checks are red" },
  input: byId,
  isAvailable: ({ state, fixesTrunk }) => !isFinished(state) && !fixesTrunk,
  isSettled: ({ state, fixesTrunk }) => !isFinished(state) && fixesTrunk,
  otherwise: {
    cannot: "fix trunk",
    next: 'Add a new task, and mark it as fixing trunk ("--fixes-trunk").',
  },
  run(context, task) {
    const mark = (now: Task): Task =>
      moves.edit(now.wait?.topic === "trunk" ? moves.wake(now) : now, { fixesTrunk: true });
    moveTask(context, task, mark, "Marked as the task that fixes trunk.");
    return `#${task.id} will run although trunk is red, and lands once every check passes.`;
  },
});

function whileOpen(cannot: string): Availability {
  return {
    isAvailable: ({ state }) => !isFinished(state),
    otherwise: { cannot, next: "Choose a task that is still open." },
  };
}

export const prioritise = taskCommand({
  cli: {
    name: "priority",
    description: "change a task's priority",
    args: { priority: { syntax: "<n>", help: "higher goes first", type: "integer" } },
  },
  input: byId.extend({ priority: z.int("expected a whole number") }),
  ...whileOpen("be reordered"),
  run(context, task, { priority }) {
    moveTask(context, task, (now) => moves.edit(now, { priority }), `Priority set to ${priority}.`);
    return `#${task.id} now has priority ${priority}.`;
  },
});

export const resize = taskCommand({
  cli: {
    name: "size",
    description: "choose how strong a model builds a task",
    args: { size: { syntax: "<size>", choices: sizes } },
  },
  input: byId.extend({ size: z.enum(sizes) }),
  ...whileOpen("be resized"),
  run(context, task, { size }) {
    const progress = { tier: chosenTier(size) };
    moveTask(context, task, (now) => moves.update(now, { progress }), `Size set to ${size}.`);
    return `#${task.id} is ${size} from its next session on.`;
  },
});

export const budget = taskCommand({
  cli: {
    name: "budget",
    description: "set what a task may spend in all",
    args: { usd: { syntax: "<dollars>", help: "such as 25", type: "dollars" } },
  },
  input: byId.extend({ usd: z.number("expected a number of dollars").min(0) }),
  ...whileOpen("be given a budget"),
  run(context, own, { usd }) {
    const task = own.parent === null ? own : context.store.tasks.get(own.parent);
    const event = `Budget set to ${dollars(usd)}.`;
    moveTask(context, task, (now) => moves.edit(now, { budgetUsd: usd }), event);
    return `#${task.id} may spend ${dollars(usd)} in all.`;
  },
});

export const depend = taskCommand({
  cli: {
    name: "after",
    description: "replace what a task depends on",
    args: {
      after: {
        syntax: "[others...]",
        help: "the tasks that must land first, in any project",
        type: "integer",
      },
    },
  },
  input: byId.extend({ after: z.array(taskId) }),
  isAvailable: ({ state, progress }) =>
    state !== "done" && state !== "running" && progress.rounds === 0,
  otherwise: { cannot: "change what it depends on", next: "Only a task that has not begun can." },
  run(context, task, { after }) {
    const { tasks } = context.store;
    const others = after.map((id) => taskToWaitFor(context.store, id));
    const cycle = cycleThrough(task.id, after, (id) => tasks.dependencyIds(id));
    if (cycle) {
      const chain = cycle.map((id) => `#${id}`).join(" after ");
      throw new Refusal(`That makes a cycle: ${chain}.`, "Leave one of those dependencies out.");
    }
    tasks.setDependencies(task.id, after);
    const said =
      after.length > 0
        ? `now runs after ${numberedFrom(context.store, task.projectId, others)}.`
        : "no longer depends on any task.";
    logTaskEvent(context, task, `It ${said}`);
    return `#${task.id} ${said}`;
  },
});
