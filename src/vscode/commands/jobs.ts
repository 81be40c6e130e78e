import { createJob } from "../../engine/api/commands/settings";
import { applyCommand, askUntilValid, showResult } from "../state/apply-command";
import type { JobRef, Project } from "../state/project";
import { inputBox, pickOne } from "../state/prompts";
import type { WindowContext } from "../state/workspace";
import { pickRef } from "./pickers";
import { pickWorkflow } from "./workflows";

const TIMETABLES = [
  { label: "Every night at 2:00", cron: "0 2 * * *" },
  { label: "Monday to Friday at 2:00", cron: "0 2 * * 1-5" },
  { label: "Every Monday at 2:00", cron: "0 2 * * 1" },
  { label: "On the first of each month at 2:00", cron: "0 2 1 * *" },
  { label: "At other times…", cron: undefined },
];

export async function addJob(services: WindowContext, project: Project): Promise<void> {
  const box = { title: "Add Job" };
  const task = await inputBox({
    ...box,
    placeHolder: "What should be done each time?",
    prompt: "A job adds this task to the queue at set times.",
  });
  const workflow = task?.trim() && (await pickWorkflow(project))?.name;
  if (!task || !workflow) return;
  const when = await pickOne(TIMETABLES, { ...box, placeHolder: "When?" });
  const create = (cron: string): void => {
    const name = createJob(project.context, { project: project.root, task, workflow, cron });
    showResult(services, `Added the job "${name}". It is under Schedule.`);
  };
  if (when?.cron) return create(when.cron);
  const prompt = "Minute, hour, day of the month, month and day of the week, as cron takes them.";
  if (when) await askUntilValid(services, { ...box, placeHolder: "30 2 * * 1-5", prompt }, create);
}

export async function runJob(
  services: WindowContext,
  { project, job }: Partial<JobRef>,
): Promise<void> {
  const ref =
    project && job
      ? { project, job }
      : await pickRef("job", services.workspace.jobs, (one) => one.job.name);
  if (ref) applyCommand(services, ref.project, "runJob", { name: ref.job.name });
}
