// The scheduled jobs. `JobView` is public JSON.
import type { Job } from "../../../config/jobs";
import { readSettings } from "../../../config/settings";
import { type Obstacle, Refusal } from "../../../core/refusal";
import type { TaskState } from "../../../core/tasks/task";
import { filingOf, projectOfJob, stateOfJob } from "../../schedule/scheduler";
import type { HomeContext } from "../../state/context";
import { iso } from "../../state/dates";

export type JobView = {
  name: string;
  /** Null if the settings name a project that is not set up. */
  projectId: number | null;
  project: string;
  task: string;
  /** Its expression, and its time zone if it has one. */
  schedule: string;
  /** In ISO 8601. It is in the past if no engine has run since. */
  nextAt: string | null;
  /** With no task it did not run, and `note` says why. */
  last: { at: string; task: number | null; state: TaskState | null; note: string | null } | null;
  /** Why it could not run if it fired now. */
  fault: Obstacle | null;
};

function faultOf(context: HomeContext, job: Job): Obstacle | null {
  try {
    filingOf(context, job);
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { because: error.because, next: error.next };
  }
}

/** The jobs of every project. Throws a refusal if the settings cannot be read. */
export function jobsOf(context: HomeContext): JobView[] {
  return readSettings(context.home.settingsFile).jobs.map((job) => {
    const { schedule, dueMs, last } = stateOfJob(context, job);
    const state = last?.task ? context.store.tasks.get(last.task).state : null;
    return {
      name: job.name,
      projectId: projectOfJob(context, job)?.id ?? null,
      project: job.project,
      task: job.task,
      schedule,
      nextAt: dueMs === null ? null : iso(dueMs),
      last: last && { at: iso(last.atMs), task: last.task, state, note: last.note },
      fault: faultOf(context, job),
    };
  });
}

/** A project's jobs, plus those whose project is missing, so that their error is seen somewhere. */
export function jobsFor(context: HomeContext, projectId: number): JobView[] {
  return jobsOf(context).filter((job) => (job.projectId ?? projectId) === projectId);
}
