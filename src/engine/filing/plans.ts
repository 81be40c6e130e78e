// Files a plan's tasks as one stream. Each gets the plan, and nothing of how it came about.
import { bullets, section, sections } from "../../core/markdown";
import {
  isWanted,
  MAX_PLAN_TASKS,
  type Plan,
  type PlanFault,
  type PlannedTask,
} from "../../core/plans/plan";
import { isJson } from "../../core/plans/records";
import { waitsIn } from "../../core/plans/selection";
import { faultWords, NO_TASK, parsePlan, readList } from "../../core/plans/table";
import { Refusal } from "../../core/refusal";
import { cycleThrough, numbered } from "../../core/tasks/dispatch";
import type { Task } from "../../core/tasks/task";
import { clip, plural, slug } from "../../core/text";
import { fileAsIssue } from "../forge/outbox";
import { projectOfPlanned, projectsToRead } from "../state/other-projects";
import { openProject, type ProjectContext } from "../state/project-context";
import { PART_OF } from "./import-keys";
import { importOf, type ImportOptions, type Omission, TO_PLANNER } from "./imports";
import { fileTask, MAX_TITLE_CHARACTERS, workflowFor } from "./tasks";

const MAX_INTRO_CHARACTERS = 20_000;

/** A file that does not say clearly what its tasks are. A planner may still make sense of it. */
export class UnreadList extends Refusal {}

/** A task for another project is for that one's trunk, and has its workflows. */
function contextFor(context: ProjectContext, task: PlannedTask): ProjectContext {
  const { id } = projectOfPlanned(context, task);
  return id === context.project.id ? context : openProject(context, id);
}

/** The projects and workflows that the plan names, and that do not exist. */
function nameFaults(context: ProjectContext, { tasks }: Plan): PlanFault[] {
  return tasks.flatMap((task) => {
    const { title, line, workflow, criteria } = task;
    try {
      const own = contextFor(context, task);
      projectsToRead(context.store, own.project, task.reads);
      if (workflow !== undefined) workflowFor(own, { title, workflow, criteria });
      return [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { line, message: `${error.because} ${error.next.replace(/\.$/, "")}` };
    }
  });
}

/** Throws a refusal that names the lines at fault. */
export function checkedPlan(context: ProjectContext, markdown: string): Plan {
  const { plan, faults } = parsePlan(markdown);
  faults.push(...nameFaults(context, plan));
  if (faults.length === 0) return plan;
  throw new Refusal(faultWords(faults), "Correct the plan. Nothing was filed.", "input");
}

/** The same for a list to import, which may have more tasks than are filed at once, or none open. */
export function checkedList(
  context: ProjectContext,
  text: string,
  folder?: string,
): { plan: Plan; format: string } {
  const { plan, faults, format } = readList(text, folder);
  faults.push(...nameFaults(context, plan));
  if (faults.length === 0 && (plan.tasks.length > 0 || isJson(text))) return { plan, format };
  const next = isJson(text)
    ? "Correct it, or give a Markdown list"
    : `Correct it, or ${TO_PLANNER}`;
  const because = faultWords(faults.length > 0 ? faults : [NO_TASK]);
  throw new UnreadList(because, `${next}. Nothing was filed.`, "input");
}

/** `around` are the tasks whose titles its builder is shown. */
function bodyOf(plan: Plan, task: PlannedTask, around: PlannedTask[]): string {
  const outline = around.map((one) => {
    const mark = one === task ? " (this task)" : one.isTicked ? " (done)" : "";
    return `${one.number}. ${clip(one.title, MAX_TITLE_CHARACTERS)}${mark}`;
  });
  const intro =
    plan.intro.length > MAX_INTRO_CHARACTERS
      ? `${clip(plan.intro, MAX_INTRO_CHARACTERS)}\n\n(The rest is left out.)`
      : plan.intro;
  return sections(
    task.title.length > MAX_TITLE_CHARACTERS && task.title,
    task.body,
    section("What a user gains", task.value ?? ""),
    section("Patterns to follow", bullets(task.patterns)),
    section(`${PART_OF}${plan.title && `: ${plan.title}`}`, sections(intro, outline.join("\n"))),
  );
}

function freeStream(
  { store, project }: Pick<ProjectContext, "project" | "store">,
  name: string,
): string {
  const stem = slug(name, 5) || "plan";
  let stream = stem;
  for (let n = 2; store.tasks.hasStream(project.id, stream); n++) stream = `${stem}-${n}`;
  return stream;
}

/** `name` names the stream, if the plan has no title. */
type Options = ImportOptions & {
  generation?: number;
  isSelfFiled?: boolean;
  /** A file may be imported again, with boxes ticked or tasks added. Only what is new is filed. */
  isImport?: boolean;
  /** All its tasks wait for these. */
  after?: number[];
};

function filedWords(stream: string, fresh: Task[], old: Task[]): string {
  const filed = `Filed ${plural(fresh.length, "task")} as the stream "${stream}": ${numbered(fresh)}.`;
  if (old.length === 0) return filed;
  const known =
    fresh.length === 0
      ? `This plan is already filed, from #${old[0]?.id} on.`
      : `${filed} The rest were filed before: ${numbered(old)}.`;
  return `${known} To file it all again, give it another stream.`;
}

/** A task that was filed before now waits for the new steps above it, and for no cancelled one. */
function waitForNewSteps(
  { store: { tasks } }: Pick<ProjectContext, "store">,
  task: Task,
  steps: number[],
): void {
  const hasBegun = task.state === "running" || task.progress.rounds > 0;
  if (
    steps.length === 0 ||
    hasBegun ||
    cycleThrough(task.id, steps, (id) => tasks.dependencyIds(id))
  )
    return;
  const kept = tasks.dependencies(task.id).filter(({ state }) => state !== "cancelled");
  tasks.setDependencies(task.id, [...new Set([...kept.map(({ id }) => id), ...steps])]);
}

export type Filed = { said: string; taskIds: number[]; leftOut: Omission[]; warnings: string[] };

export function filePlan(context: ProjectContext, plan: Plan, options: Options): Filed {
  const { isImport, generation, isSelfFiled } = options;
  const imported = isImport ? importOf(context, plan, options) : undefined;
  const { keys, obstacle, leftOut = [], warnings = [] } = imported ?? {};
  if (obstacle) throw new Refusal(obstacle.because, obstacle.next, "input");
  const chosen = imported?.fresh ?? plan.tasks.filter(isWanted);

  const filed = new Map(keys?.earlier);
  const open = plan.tasks.filter(({ isTicked }) => !isTicked);
  const filedSoFar = (): Task[] => [
    ...new Map(open.flatMap((task) => filed.get(task) ?? []).map((one) => [one.id, one])).values(),
  ];
  const old = filedSoFar();
  const stream =
    options.stream ?? old[0]?.stream ?? freeStream(context, plan.title || options.name);
  const present = new Set([...filed.keys(), ...chosen]);
  const waitsOf = waitsIn(plan, (task) => present.has(task));
  const whole = plan.tasks.filter((task) => task.isTicked || present.has(task));
  const around = whole.length > MAX_PLAN_TASKS ? chosen : whole;

  const fresh = chosen.map((task) => {
    const { criteria, allow, size, workflow = "feature", afterIds = [] } = task;
    const own = [
      ...waitsOf(task).flatMap((other) => filed.get(other)?.id ?? []),
      ...afterIds.flatMap((id) => keys?.withId(id)?.id ?? []),
    ];
    const after = own.length > 0 ? [...new Set(own)] : options.after;
    const title = clip(task.title, MAX_TITLE_CHARACTERS);
    const contract = { body: bodyOf(plan, task, around), criteria, allow };
    const filing = { title, ...contract, size, workflow, stream, after, key: keys?.freeKey(task) };
    const where = contextFor(context, task);
    const reads = projectsToRead(where.store, where.project, task.reads);
    const queued = fileTask(where, { ...filing, reads, generation, isSelfFiled });
    if (where.config.issues.file.includes("plans"))
      fileAsIssue(where.store, where.project.id, { taskId: queued.id });
    filed.set(task, queued);
    return queued;
  });
  for (const [planned, task] of keys?.earlier ?? []) {
    const steps = waitsOf(planned).filter((other) => chosen.includes(other));
    waitForNewSteps(
      context,
      task,
      steps.flatMap((other) => filed.get(other)?.id ?? []),
    );
  }
  const taskIds = filedSoFar().map(({ id }) => id);
  return { said: filedWords(stream, fresh, old), taskIds, leftOut, warnings };
}
