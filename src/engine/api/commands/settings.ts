// Changes to the machine's settings that need a few answers and no YAML.
import * as z from "zod";
import { readSettings } from "../../../config/settings";
import { addJob, setSharedBudget } from "../../../config/settings-edits";
import type { SharedBudget } from "../../../core/capacity/budget";
import { dollars } from "../../../core/capacity/cost";
import { Refusal } from "../../../core/refusal";
import { slug } from "../../../core/text";
import { MAX_TITLE_CHARACTERS } from "../../filing/tasks";
import type { HomeContext } from "../../state/context";
import { parsedInput, shortText } from "./command";

type InHome = Pick<HomeContext, "home">;

export function limitOf({ home }: InHome, setting: SharedBudget): number {
  const { budget, autoQueue } = readSettings(home.settingsFile);
  const limits = {
    "budget.dailyUsd": budget.dailyUsd,
    "budget.streamUsd": budget.streamUsd ?? 0,
    "autoQueue.dailyUsd": autoQueue.dailyUsd,
  };
  return limits[setting];
}

/** Returns what to tell the operator. Throws a refusal. */
export function raiseSharedBudget(context: InHome, setting: SharedBudget, usd: number): string {
  const now = limitOf(context, setting);
  if (usd <= now)
    throw new Refusal(`It is ${dollars(now)} already.`, "Type a larger amount.", "input");
  setSharedBudget(context.home.settingsFile, setting, usd);
  return `${setting} is now ${dollars(usd)}.`;
}

const newJob = z.object({
  project: z.string(),
  task: shortText(MAX_TITLE_CHARACTERS),
  workflow: z.string(),
  cron: z.string().trim(),
});

/** Returns the job's name. Throws a refusal, as for a timetable that cannot be read. */
export function createJob({ home }: InHome, input: z.input<typeof newJob>): string {
  const job = parsedInput(newJob, input);
  return addJob(home.settingsFile, slug(job.task, 4) || "job", job);
}
