// Commands on what runs when: pausing, reordering, and running a job now.
import * as z from "zod";
import { readSettings } from "../../../config/settings";
import { Refusal } from "../../../core/refusal";
import { numbered, reordered } from "../../../core/tasks/dispatch";
import { edit } from "../../../core/tasks/moves";
import { stateWords } from "../../../core/tasks/state-words";
import { plural } from "../../../core/text";
import { liftHolds } from "../../capacity/channels";
import { fileJob } from "../../schedule/scheduler";
import { taskIn } from "../../state/project-context";
import { logProjectEvent, moveTask } from "../../state/transitions";
import { type Command, command, taskId } from "./command";

const nothing = z.object({});

function pausing(paused: boolean, description: string, said: string): Command<typeof nothing> {
  return command({
    cli: { name: paused ? "pause" : "resume", description },
    input: nothing,
    run(context, project) {
      context.store.projects.update(project.id, { paused });
      if (!paused) liftHolds(context);
      if (project.paused !== paused) logProjectEvent(context, project.id, said);
      return { said };
    },
  });
}

export const pause = pausing(
  true,
  "start and land nothing more in this project",
  "Paused. Running sessions finish; nothing new starts or lands.",
);
export const resume = pausing(false, "undo a pause, and try paused channels again", "Resumed.");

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

/** Runs a job now, without changing its next scheduled run. */
export const runJob = command({
  cli: { name: "jobs run", description: "run a job now", args: { name: { syntax: "<name>" } } },
  needsEngine: true,
  input: z.object({ name: z.string() }),
  run(context, _, { name }) {
    const job = readSettings(context.home.settingsFile).jobs.find((one) => one.name === name);
    if (!job)
      throw new Refusal(
        `There is no job "${name}".`,
        'Look under "jobs" in the settings, or run "millwright jobs".',
        "input",
      );
    const { id, title } = fileJob(context, job);
    return { said: `Queued #${id}: ${title}`, taskId: id };
  },
});
