// Files a plan's tasks as one stream. Each gets the plan, and nothing of how it came about.
import { bullets, section, sections } from "../../core/markdown";
import { faultWords, parsePlan } from "../../core/plans/parser";
import { type Plan, type PlannedTask, prerequisites } from "../../core/plans/plan";
import { Refusal } from "../../core/refusal";
import { numbered } from "../../core/tasks/dispatch";
import type { Task } from "../../core/tasks/task";
import { clip, plural, slug } from "../../core/text";
import { digest } from "../../system/fingerprint";
import { fileAsIssue } from "../forge/outbox";
import type { ProjectContext } from "../state/project-context";
import { fileTask, MAX_TITLE_CHARACTERS, workflowFor } from "./tasks";

const MAX_INTRO_CHARACTERS = 20_000;

/** Throws a refusal that names the lines at fault. */
export function checkedPlan(context: Pick<ProjectContext, "definitions">, markdown: string): Plan {
  const { plan, faults } = parsePlan(markdown);
  for (const { title, line, workflow, criteria } of plan.tasks) {
    try {
      if (workflow !== undefined) workflowFor(context, { title, workflow, criteria });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push({ line, message: `${error.because} ${error.next.replace(/\.$/, "")}` });
    }
  }
  if (faults.length === 0) return plan;
  throw new Refusal(faultWords(faults), "Correct the plan. Nothing was filed.", "input");
}

function bodyOf(plan: Plan, task: PlannedTask): string {
  const outline = plan.tasks.map((one) => {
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
    section(
      `The plan that it is part of${plan.title && `: ${plan.title}`}`,
      sections(intro, outline.join("\n")),
    ),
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

type Options = {
  generation?: number;
  isSelfFiled?: boolean;
  /** Names the stream, if the plan has no title. */
  name: string;
  stream?: string;
  /** A file may be imported again, with boxes ticked or tasks added. Only what is new is filed. */
  isImport?: boolean;
  /** All its tasks wait for these. */
  after?: number[];
};

/** An imported task's key, and any task that has it. A cancelled task is filed again. */
function importOf(
  { store, project }: Pick<ProjectContext, "project" | "store">,
  plan: Plan,
  task: PlannedTask,
  { name, stream }: Options,
): { key: string; earlier?: Task } {
  const namesake = plan.tasks.filter(({ title }) => title === task.title).indexOf(task);
  const stem = `plan ${digest([name, plan.title, stream, task.title, namesake])}`;
  for (let filing = 1; ; filing++) {
    const key = `${stem} ${filing}`;
    const earlier = store.tasks.withKey(project.id, key);
    if (earlier?.state !== "cancelled") return { key, earlier };
  }
}

function filedWords(stream: string, fresh: Task[], old: Task[]): string {
  const filed = `Filed ${plural(fresh.length, "task")} as the stream "${stream}": ${numbered(fresh)}.`;
  if (old.length === 0) return filed;
  const known =
    fresh.length === 0
      ? `This plan is already filed, from #${old[0]?.id} on.`
      : `${filed} The rest were filed before: ${numbered(old)}.`;
  return `${known} To file it all again, give it another stream.`;
}

export function filePlan(
  context: ProjectContext,
  markdown: string,
  options: Options,
): { said: string; taskIds: number[] } {
  const plan = checkedPlan(context, markdown);
  const open = plan.tasks
    .filter(({ isTicked }) => !isTicked)
    .map((task) => ({ task, ...(options.isImport && importOf(context, plan, task, options)) }));
  const old = open.flatMap(({ earlier }) => earlier ?? []);
  const stream =
    options.stream ?? old[0]?.stream ?? freeStream(context, plan.title || options.name);

  const filed = new Map<number, Task>();
  for (const { task, key, earlier } of open) {
    const { criteria, allow, size, workflow = "feature" } = task;
    const own = prerequisites(plan, task).flatMap((number) => filed.get(number)?.id ?? []);
    const after = own.length > 0 ? own : options.after;
    const words = { title: clip(task.title, MAX_TITLE_CHARACTERS), body: bodyOf(plan, task) };
    const filing = { ...words, criteria, allow, size, workflow, stream, after, key };
    const { generation, isSelfFiled } = options;
    filed.set(task.number, earlier ?? fileTask(context, { ...filing, generation, isSelfFiled }));
  }
  const all = [...filed.values()];
  const fresh = all.filter((task) => !old.includes(task));
  for (const { id: taskId } of context.config.issues.file.includes("plans") ? fresh : [])
    fileAsIssue(context.store, context.project.id, { taskId });
  return { said: filedWords(stream, fresh, old), taskIds: all.map(({ id }) => id) };
}
