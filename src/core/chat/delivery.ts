// Whether a session has taken what the operator said to a task.
import { isFinished, type TaskState } from "../tasks/task";

/** What has been told of it so far: nothing but that it was sent, or that it is held up. */
export const deliveryStages = ["sent", "late"] as const;

export type Delivery = {
  /** Of the task's message. */
  id: number;
  taskId: number;
  /** The card that says how it stands. */
  cardId: number;
  /** The builder that was at work when it was said. */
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
export type Fate = "inMidRun" | "inNewRound" | "missed" | "overdue" | "lost";

const PATIENCE_MS = 10 * 60_000;

/** Undefined while there is nothing new to say. */
export function fateOf(
  delivery: Delivery,
  task: { state: TaskState; sessions: readonly Listener[]; isInPrompt: boolean },
  nowMs: number,
): Fate | undefined {
  const { id, sessionId, afterSession, stage, atMs } = delivery;
  const { sessions } = task;
  if (sessions.some(({ heard }) => heard.includes(id))) return "inMidRun";
  if (task.isInPrompt && sessions.some((one) => one.id > afterSession && one.hasAnswered))
    return "inNewRound";
  if (isFinished(task.state) && !sessions.some(({ isOpen }) => isOpen)) return "lost";
  if (stage === "late") return undefined;
  if (sessions.some((one) => one.id === sessionId && !one.isOpen)) return "missed";
  return nowMs - atMs >= PATIENCE_MS ? "overdue" : undefined;
}
