import { messageOf } from "../../core/refusal";
import { waitInPlace, wake } from "../../core/tasks/moves";
import type { Session } from "../../store/sessions";
import { saysDiskIsFull } from "../../system/disk";
import { awaitsRoomToCollect, forRoom } from "../full-disk";
import type { Line } from "../line";
import { moveTask } from "../transitions";
import { collect } from "./collect";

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
