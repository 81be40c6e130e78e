// Fires the jobs that are due. A firing and its task are one transaction, so none happens twice.
import type { Job } from "../../config/jobs";
import type { Settings } from "../../config/settings";
import { inStep, isDueToFire, type JobState } from "../../core/learning/schedule";
import { obstacleText, Refusal } from "../../core/refusal";
import { isFinished, type Task } from "../../core/tasks/task";
import { fileTask } from "../filing/tasks";
import type { HomeContext, StoreContext } from "../state/context";
import { logEvent } from "../state/transitions";
import { filingOf, projectOfJob } from "./filing";

export function stateOfJob(context: StoreContext, { name, timetable }: Job): JobState {
  return inStep(context.store.jobs.get(name), timetable, context.now());
}

/** Throws a refusal if the job is broken, or its last run is unfinished. */
export function fileJob(homeContext: HomeContext, job: Job): Task {
  const state = stateOfJob(homeContext, job);
  const { context, filing } = filingOf(homeContext, job);
  if (state.task !== null && !isFinished(homeContext.store.tasks.get(state.task).state))
    throw new Refusal(
      `Its last run, #${state.task}, has not finished.`,
      "Wait for it, or cancel it.",
    );
  const task = fileTask(context, filing);
  homeContext.store.jobs.set(job.name, {
    ...state,
    task: task.id,
    last: { atMs: homeContext.now(), task: task.id, note: null },
  });
  return task;
}

/** However many firings were missed, this one stands for them all. */
function fire(context: HomeContext, job: Job): void {
  const nowMs = context.now();
  context.store.jobs.set(job.name, {
    ...stateOfJob(context, job),
    dueMs: job.timetable.next(nowMs),
  });
  try {
    fileJob(context, job);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    context.store.jobs.set(job.name, {
      ...stateOfJob(context, job),
      last: { atMs: nowMs, task: null, note: error.because },
    });
    const projectId = (projectOfJob(context, job) ?? context.store.projects.all()[0])?.id;
    const text = `The job "${job.name}" did not run. ${obstacleText(error)}`;
    if (projectId !== undefined) logEvent(context, { projectId, taskId: null }, text);
  }
}

export function hasJobDue(context: StoreContext, { jobs }: Settings): boolean {
  return jobs.some((job) => isDueToFire(stateOfJob(context, job), context.now()));
}

/** Fires the job if it is due. */
export function fireJob(context: HomeContext, job: Job): void {
  const stored = context.store.jobs.get(job.name);
  const state = inStep(stored, job.timetable, context.now());
  if (isDueToFire(state, context.now())) context.store.transaction(() => fire(context, job));
  else if (state !== stored) context.store.jobs.set(job.name, state);
}
