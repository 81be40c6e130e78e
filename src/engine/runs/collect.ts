// Records how a session ended, and what it left in its worktree.
import { EMPTY_METER } from "../../core/capacity/meter";
import { messageOf } from "../../core/refusal";
import { waitInPlace, wake } from "../../core/tasks/moves";
import type { Session } from "../../store/sessions";
import { saysDiskIsFull } from "../../system/disk";
import { noteEnding, noteMeter } from "../capacity/channels";
import { chargeFor } from "../capacity/charges";
import type { Line } from "../state/context";
import { awaitsRoomToCollect, forRoom } from "../state/full-disk";
import { moveTask } from "../state/transitions";
import { release } from "../worktrees/pool";
import { executorOf } from "./executors";

export async function collect(line: Line, session: Session): Promise<void> {
  const { store } = line;
  const polled = await line.executor.poll(session.id);
  const meter = session.channel === null ? EMPTY_METER : line.executor.meter(session.id);
  noteMeter(line, session, meter);
  const executor = executorOf(line, session);
  executor.watch?.(line, session);
  if (!polled) return;
  const { ending, record } = await executor.collect(line, session, polled);

  store.transaction(() => {
    const charge = chargeFor(line, session, ending, meter);
    const facts = {
      outcome: ending.outcome,
      model: ending.model ?? session.model,
      tokens: meter.tokens,
    };
    store.sessions.update(session.id, { ...facts, ...charge, endedAtMs: line.now() });
    noteEnding(line, session, ending, meter);
    if (session.taskId !== null) store.messages.markHeard(session.taskId, ending.heard);
    record?.();
    const worktree = session.role === null ? undefined : store.worktrees.get(session.worktreeId);
    if (worktree && !worktree.lease?.isOperators) release(line, worktree);
  });
}


/**
 * On a full disk the session stays open, and so its worktree stays as it is. The task says why, but
 * keeps its attempt, so that the result which has been paid for still counts.
 */
export async function collectWithRoom(line: Line, session: Session): Promise<void> {
  const { tasks } = line.store;
  const { taskId } = session;
  const before = line.store.revision();
  try {
    await collect(line, session);
  } catch (error) {
    const task = taskId !== null && saysDiskIsFull(messageOf(error)) && tasks.get(taskId);
    if (task && ["running", "queued"].includes(task.state))
      moveTask(line, task, (now) => waitInPlace(now, forRoom(error)));
    throw error;
  }
  const task = taskId !== null && line.store.revision() !== before && tasks.get(taskId);
  if (task && awaitsRoomToCollect(task)) moveTask(line, task, wake);
}

