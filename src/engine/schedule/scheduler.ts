// Fires the jobs that are due. A firing and its task are one transaction, so none happens twice.
import type { Job } from "../../config/jobs";
import type { Settings } from "../../config/settings";
import { inStep, isDueToFire, type JobState } from "../../core/learning/schedule";
import { obstacleText, Refusal } from "../../core/refusal";
import { isFinished, type Task } from "../../core/tasks/task";
import { fileTask } from "../filing/tasks";
import type { Line } from "../state/context";
import { logEvent } from "../state/transitions";
import { filingOf, projectOfJob } from "./filing";

export function stateOfJob(line: Line, { name, timetable }: Job): JobState {
  return inStep(line.store.jobs.get(name), timetable, line.now());
}

/** Throws a refusal if the job is broken, or its last run is unfinished. */
export function fileJob(line: Line, job: Job): Task {
  const state = stateOfJob(line, job);
  const { site, filing } = filingOf(line, job);
  if (state.task !== null && !isFinished(line.store.tasks.get(state.task).state))
    throw new Refusal(
      `Its last run, #${state.task}, has not finished.`,
      "Wait for it, or cancel it.",
    );
  const task = fileTask(site, filing);
  line.store.jobs.set(job.name, {
    ...state,
    task: task.id,
    last: { atMs: line.now(), task: task.id, note: null },
  });
  return task;
}

/** However many firings were missed, this one stands for them all. */
function fire(line: Line, job: Job): void {
  const nowMs = line.now();
  line.store.jobs.set(job.name, { ...stateOfJob(line, job), dueMs: job.timetable.next(nowMs) });
  try {
    fileJob(line, job);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    line.store.jobs.set(job.name, {
      ...stateOfJob(line, job),
      last: { atMs: nowMs, task: null, note: error.because },
    });
    const projectId = (projectOfJob(line, job) ?? line.store.projects.all()[0])?.id;
    const text = `The job "${job.name}" did not run. ${obstacleText(error)}`;
    if (projectId !== undefined) logEvent(line, { projectId, taskId: null }, text);
  }
}

export function hasJobDue(line: Line, { jobs }: Settings): boolean {
  return jobs.some((job) => isDueToFire(stateOfJob(line, job), line.now()));
}

/** If it is due. */
export function fireJob(line: Line, job: Job): void {
  const stored = line.store.jobs.get(job.name);
  const state = inStep(stored, job.timetable, line.now());
  if (isDueToFire(state, line.now())) line.store.transaction(() => fire(line, job));
  else if (state !== stored) line.store.jobs.set(job.name, state);
}
