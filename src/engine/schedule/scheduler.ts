// Fires the jobs that are due. A firing and its task are one transaction, so none happens twice.
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Job } from "../../config/jobs";
import type { Settings } from "../../config/settings";
import { readText } from "../../config/yaml-file";
import { isDueToFire, type JobState, rescheduled } from "../../core/learning/schedule";
import { section, sections } from "../../core/markdown";
import { obstacleText, Refusal } from "../../core/refusal";
import { isFinished, type Task } from "../../core/tasks/task";
import { oneLine } from "../../core/text";
import { workflowFaults } from "../../core/workflows/faults";
import { gateNames } from "../../gates/catalogue";
import type { Project } from "../../store/projects";
import { fileTask, type Filing, workflowFor } from "../filing/tasks";
import type { HomeContext, StoreContext } from "../state/context";
import { openProject, type ProjectContext } from "../state/project-context";
import { logProjectEvent } from "../state/transitions";

const userHome = ({ env }: Pick<HomeContext, "env">): string => env.HOME ?? env.USERPROFILE ?? "";
const broken = (because: string): Refusal =>
  new Refusal(because, 'Put it back, or correct "jobs" in the settings.');

/** By its path, or else by its folder's name, which several may have. */
function projectsNamed(context: Pick<HomeContext, "env" | "store">, { project }: Job): Project[] {
  const path = resolve(userHome(context), project.replace(/^~(?=$|[\\/])/, "."));
  const real = existsSync(path) ? realpathSync(path) : path;
  const all = context.store.projects.all();
  const exact = all.find(({ root }) => root === real);
  return exact ? [exact] : all.filter(({ root }) => basename(root) === project);
}

export function projectOfJob(
  context: Pick<HomeContext, "env" | "store">,
  job: Job,
): Project | undefined {
  const [project, other] = projectsNamed(context, job);
  return other ? undefined : project;
}

/** Its text goes into the task, so that any role and any runner can follow it. */
function skillText(context: Pick<ProjectContext, "env" | "project">, { skill, task }: Job): string {
  if (skill === undefined) return "";
  const own = context.env.CLAUDE_CONFIG_DIR ?? join(userHome(context), ".claude");
  const folders = [join(context.project.root, ".claude"), own].map((one) =>
    join(one, "skills", skill),
  );
  const at = folders.findIndex((folder) => existsSync(join(folder, "SKILL.md")));
  if (at < 0)
    throw broken(`There is no skill "${skill}" in the project's .claude/skills or in your own.`);
  const text = readText(join(folders[at] ?? "", "SKILL.md")).replace(/^\s*---\n.*?\n---\n/s, "");
  const files = at === 0 ? `Its other files are in .claude/skills/${skill}.` : "";
  const steps = text.replaceAll("$ARGUMENTS", () => task).trim();
  return section(`Follow the skill "${skill}"`, sections(files, steps));
}

function refuseUnfitRole(context: Pick<ProjectContext, "definitions">, filing: Filing): void {
  const workflow = workflowFor(context, filing);
  const { start, phases, name } = workflow;
  const first = phases[start];
  if (filing.role === undefined || !first) return;
  if (!context.definitions.roles.has(filing.role))
    throw broken(`There is no role "${filing.role}".`);
  const known = { roles: [...context.definitions.roles.values()], gates: gateNames };
  const [fault] = workflowFaults({ ...phases, [start]: { ...first, role: filing.role } }, known);
  if (fault) throw broken(`The role "${filing.role}" cannot start "${name}": ${fault.message}.`);
}

/** Throws a refusal if its project, workflow, role or skill is gone. */
export function filingOf(
  homeContext: HomeContext,
  job: Job,
): { context: ProjectContext; filing: Filing } {
  const [project, other] = projectsNamed(homeContext, job);
  if (other)
    throw new Refusal(
      `Several projects are called "${job.project}".`,
      'Give its whole path under "jobs" in the settings.',
    );
  if (!project)
    throw new Refusal(
      `No project that is set up here is "${job.project}".`,
      'Set it up, in the editor or with "millwright init", or correct "jobs" in the settings.',
    );
  const context = openProject(homeContext, project.id);
  const { role, items, workflow = role === undefined ? "feature" : "errand" } = job;
  const body = sections(job.description.trim(), skillText(context, job));
  const filing = { title: oneLine(job.task), body, workflow, role, items };
  refuseUnfitRole(context, filing);
  return { context, filing };
}

export function stateOfJob(context: StoreContext, { name, timetable }: Job): JobState {
  return rescheduled(context.store.jobs.get(name), timetable, context.now());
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
  const last = { atMs: homeContext.now(), task: task.id, note: null };
  homeContext.store.jobs.set(job.name, { ...state, task: task.id, last });
  return task;
}

/** However many firings were missed, this one stands for them all. */
function fire(context: HomeContext, job: Job): void {
  const nowMs = context.now();
  const record = (changes: Partial<JobState>): void =>
    context.store.jobs.set(job.name, { ...stateOfJob(context, job), ...changes });
  record({ dueMs: job.timetable.next(nowMs) });
  try {
    fileJob(context, job);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    record({ last: { atMs: nowMs, task: null, note: error.because } });
    const projectId = (projectOfJob(context, job) ?? context.store.projects.all()[0])?.id;
    const text = `The job "${job.name}" did not run. ${obstacleText(error)}`;
    if (projectId !== undefined) logProjectEvent(context, projectId, text);
  }
}

export function hasJobDue(context: StoreContext, { jobs }: Settings): boolean {
  return jobs.some((job) => isDueToFire(stateOfJob(context, job), context.now()));
}

/** Fires the job if it is due. */
export function fireJob(context: HomeContext, job: Job): void {
  const stored = context.store.jobs.get(job.name);
  const state = rescheduled(stored, job.timetable, context.now());
  if (isDueToFire(state, context.now())) context.store.transaction(() => fire(context, job));
  else if (state !== stored) context.store.jobs.set(job.name, state);
}
