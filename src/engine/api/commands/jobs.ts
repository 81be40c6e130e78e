import * as z from "zod";
import { readSettings } from "../../../config/settings";
import { Refusal } from "../../../core/refusal";
import { fileJob } from "../../schedule/scheduler";
import { command } from "./command";

/** Runs a job now, without changing its next scheduled run. */
export const runJob = command({
  cli: { name: "jobs run", description: "run a job now", args: { name: { syntax: "<name>" } } },
  needsEngine: true,
  input: z.object({ name: z.string() }),
  run(context, _, { name }) {
    const job = readSettings(context.home.settingsFile).jobs.find((one) => one.name === name);
    if (!job)
      throw new Refusal(`There is no job "${name}".`, 'See them with "millwright jobs".', "input");
    const { id, title } = fileJob(context, job);
    return { said: `Queued #${id}: ${title}`, taskId: id };
  },
});
