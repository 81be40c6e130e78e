// Records how a session ended, and what it left in its worktree.
import { EMPTY_METER } from "../../core/capacity/meter";
import { messageOf } from "../../core/refusal";
import { waitInPlace, wake } from "../../core/tasks/moves";
import type { Session } from "../../store/sessions";
import { saysDiskIsFull } from "../../system/disk";
import { chargeFor, noteEnding, noteMeter } from "../capacity/channels";
import type { HomeContext } from "../state/context";
import { awaitsDiskSpace, fullDiskWait } from "../state/full-disk";
import { moveTask } from "../state/transitions";
import { release } from "../worktrees/pool";
import { executorOf } from "./executors";

export async function collect(context: HomeContext, session: Session): Promise<void> {
  const { store } = context;
  const polled = await context.executor.poll(session.id);
  const meter = session.channel === null ? EMPTY_METER : context.executor.meter(session.id);
  noteMeter(context, session, meter);
  const executor = executorOf(context, session);
  executor.watch?.(context, session);
  if (!polled) return;
  const { ending, record } = await executor.collect(context, session, polled);

  store.transaction(() => {
    const charge = chargeFor(context, session, ending, meter);
    const model = ending.model ?? session.model;
    const facts = { outcome: ending.outcome, model, tokens: meter.tokens };
    store.sessions.update(session.id, { ...facts, ...charge, endedAtMs: context.now() });
    noteEnding(context, session, ending, meter);
    if (session.taskId !== null) store.messages.markHeard(session.taskId, ending.heard);
    record?.();
    const worktree = session.role === null ? undefined : store.worktrees.get(session.worktreeId);
    if (worktree && !worktree.lease?.isOperators) release(store, worktree);
  });
}

/**
 * On a full disk the session stays open, and so its worktree stays as it is. The task says why, but
 * keeps its attempt, so that the result which has been paid for still counts.
 */
export async function collectOrWaitForDisk(context: HomeContext, session: Session): Promise<void> {
  const { tasks } = context.store;
  const { taskId } = session;
  const before = context.store.revision();
  try {
    await collect(context, session);
  } catch (error) {
    const task = taskId !== null && saysDiskIsFull(messageOf(error)) && tasks.get(taskId);
    if (task && ["running", "queued"].includes(task.state))
      moveTask(context, task, (now) => waitInPlace(now, fullDiskWait(error)));
    throw error;
  }
  const task = taskId !== null && context.store.revision() !== before && tasks.get(taskId);
  if (task && awaitsDiskSpace(task)) moveTask(context, task, wake);
}
