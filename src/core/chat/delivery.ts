// Whether a session has received the operator's message to a task.
import { isFinished, type TaskState } from "../tasks/task";

/** What the operator has been told so far: that it was sent, or that it is delayed. */
export const deliveryStages = ["sent", "late"] as const;

export type Delivery = {
  /** The id of the task's message. */
  id: number;
  taskId: number;
  /** The card that shows the delivery's status. */
  cardId: number;
  /** The builder that was running when the message was sent. */
  sessionId: number | null;
  /** No session up to this one has it in its prompt. */
  afterSession: number;
  stage: (typeof deliveryStages)[number];
  atMs: number;
};

export type Listener = {
  id: number;
  isOpen: boolean;
  /** The messages that it took in mid-run. */
  heard: readonly number[];
  /** Its model has answered its prompt. One that was only started may yet meet a rate limit. */
  hasAnswered: boolean;
};

/** `missed`: its builder ended without it. `overdue`: it still waits. `lost`: no round is to come. */
export type DeliveryStatus = "inMidRun" | "inNewRound" | "missed" | "overdue" | "lost";

const OVERDUE_AFTER_MS = 10 * 60_000;

/** Undefined while the status has not changed. */
export function statusOf(
  delivery: Delivery,
  task: { state: TaskState; sessions: readonly Listener[]; isInPrompt: boolean },
  nowMs: number,
): DeliveryStatus | undefined {
  const { id, sessionId, afterSession, stage, atMs } = delivery;
  const { sessions } = task;
  if (sessions.some(({ heard }) => heard.includes(id))) return "inMidRun";
  if (task.isInPrompt && sessions.some((one) => one.id > afterSession && one.hasAnswered))
    return "inNewRound";
  if (isFinished(task.state) && !sessions.some(({ isOpen }) => isOpen)) return "lost";
  if (stage === "late") return undefined;
  if (sessions.some((one) => one.id === sessionId && !one.isOpen)) return "missed";
  return nowMs - atMs >= OVERDUE_AFTER_MS ? "overdue" : undefined;
}
