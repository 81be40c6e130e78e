// The operator takes a task over from its builder, then hands it back to the gates.
import * as z from "zod";
import { Refusal } from "../../../core/refusal";
import { wake } from "../../../core/tasks/moves";
import * as moves from "../../../core/tasks/take-over";
import { isFinished } from "../../../core/tasks/task";
import { executorOf } from "../../runs/executors";
import { contextOfTask, phaseOf, roleNamed } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { freeText, taskCommand, taskId } from "./command";
import { openSessions } from "./tasks";

export const takeOver = taskCommand({
  input: z.object({ id: taskId }),
  isAvailable: ({ state, progress: { stage, midRound }, build: { work, report } }) =>
    !isFinished(state) && work !== null && stage !== "install" && (report !== null || midRound),
  isSettled: moves.isTakenOver,
  otherwise: { cannot: "be taken over", next: "Choose an open task that a builder has begun." },
  run(homeContext, task) {
    const context = contextOfTask(homeContext, task);
    if (roleNamed(context, phaseOf(context, task).role).access !== "edit")
      throw new Refusal(`#${task.id} edits no files at this phase.`, "Send it a message instead.");
    const sessions = openSessions(homeContext.store, task);
    if (sessions.some((one) => one.edits && !executorOf(homeContext, one).isOnThisMachine)) {
      throw new Refusal(
        `The builder of #${task.id} is on a worker, and so are its edits.`,
        "Send it a message, or take it over once its round has ended.",
      );
    }
    // There is no move from failed to waiting, so it is queued first.
    if (task.state === "failed") moveTask(homeContext, task, wake);
    moveTask(homeContext, homeContext.store.tasks.get(task.id), moves.takeOver);
    for (const { id } of sessions) homeContext.executor.stop(id);
    return `#${task.id} is yours until you hand it back.`;
  },
});

export const handBack = taskCommand({
  input: z.object({ id: taskId, summary: freeText.optional() }),
  isAvailable: moves.isTakenOver,
  otherwise: { cannot: "be handed back", next: "Choose a task that you have taken over." },
  run(context, task, { summary = "" }) {
    moveTask(context, task, (now) => moves.handBack(now, summary), "You handed it back.");
    return `#${task.id} goes to its gates with your edits.`;
  },
});
