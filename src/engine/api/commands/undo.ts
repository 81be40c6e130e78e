import * as z from "zod";
import { close } from "../../state/ballots";
import { takeBack } from "../../filing/reverts";
import { suggestRule } from "../../learning/design-rules";
import { openSite } from "../../state/project-context";
import { taskCommand, taskId, words } from "./command";

export const undo = taskCommand({
  input: z.object({ id: taskId, reason: words, rework: z.boolean().default(true) }),
  isAvailable: ({ commit }) => commit !== null,
  otherwise: { cannot: "be undone", next: "Only a task that has landed can. Cancel it instead." },
  run(line, task, { reason, rework }) {
    for (const ballot of line.store.ballots.ofTask(task.id)) {
      if (ballot.state !== "open" || ballot.colour !== "yellow" || ballot.tasks.length > 1)
        continue;
      close(line, ballot, { state: "vetoed", answer: "reject", reason });
      line.store.rulings.forget(ballot);
    }
    return (
      takeBack(openSite(line, task.projectId), [task], reason, rework) +
      suggestRule(line, [task], reason)
    );
  },
});
