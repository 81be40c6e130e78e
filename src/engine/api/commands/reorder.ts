import * as z from "zod";
import { Refusal } from "../../../core/refusal";
import { numbered, reordered } from "../../../core/tasks/dispatch";
import { edit } from "../../../core/tasks/moves";
import { stateWords } from "../../../core/tasks/state-words";
import { plural } from "../../../core/text";
import { taskIn } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { command, taskId } from "./command";

/** Puts tasks that have yet to start just before another, or with null last. */
export const reorder = command({
  input: z.object({ ids: z.array(taskId).min(1), before: taskId.nullable() }),
  run(context, project, { ids, before }) {
    const waiting = context.store.tasks
      .openIn(project.id)
      .filter(({ state }) => state === "queued" || state === "waiting");
    for (const id of before === null ? ids : [...ids, before]) {
      if (waiting.some((task) => task.id === id)) continue;
      const because = `#${id} ${stateWords(taskIn(context.store, project, id))}, so it has no place in the queue.`;
      throw new Refusal(because, "Move only tasks that are queued.");
    }
    const priorities = reordered(waiting, ids, before);
    for (const task of waiting) {
      const priority = priorities.get(task.id);
      if (priority === undefined) continue;
      const event = `Priority set to ${priority}, as the queue was reordered.`;
      moveTask(context, task, (now) => edit(now, { priority }), event);
    }
    const place = before === null ? "last" : `before #${before}`;
    const names = numbered(ids.map((id) => ({ id })));
    return {
      said: `Put ${names} ${place}, by the priority of ${plural(priorities.size, "task")}.`,
    };
  },
});
