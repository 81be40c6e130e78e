import * as z from "zod";
import { close } from "../../state/ballots";
import { takeBack } from "../../filing/reverts";
import { suggestRule } from "../../learning/design-rules";
import { openProject } from "../../state/project-context";
import { taskCommand, taskId, freeText } from "./command";

export const undo = taskCommand({
  input: z.object({ id: taskId, reason: freeText, rework: z.boolean().default(true) }),
  isAvailable: ({ commit }) => commit !== null,
  otherwise: { cannot: "be undone", next: "Only a task that has landed can. Cancel it instead." },
  run(context, task, { reason, rework }) {
    for (const ballot of context.store.ballots.ofTask(task.id)) {
      if (ballot.state !== "open" || ballot.colour !== "yellow" || ballot.tasks.length > 1)
        continue;
      close(context, ballot, { state: "vetoed", answer: "reject", reason });
      context.store.rulings.forget(ballot);
    }
    return (
      takeBack(openProject(context, task.projectId), [task], reason, rework) +
      suggestRule(context, [task], reason)
    );
  },
});
