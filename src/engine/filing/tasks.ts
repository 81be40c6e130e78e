// Puts a task in the queue, for the operator or for the engine.
import { chosenTier, classify, type Size } from "../../core/capacity/sizing";
import { type Contract, criteriaOf } from "../../core/contract";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import * as moves from "../../core/tasks/moves";
import { isChore } from "../../core/tasks/numbers";
import { freshParts, type Seed, type Submitted, type Task } from "../../core/tasks/task";
import type { Item } from "../../core/workflows/conclusion";
import { canLand, isStartable, type Workflow } from "../../core/workflows/workflow";
import type { Project } from "../../store/projects";
import type { HomeContext } from "../state/context";
import { openProject, type ProjectContext } from "../state/project-context";
import { logTaskEvent, moveTask } from "../state/transitions";

export type Filing = Pick<Task, "title" | "workflow"> &
  Partial<
    Contract &
      Pick<
        Task,
        | "target"
        | "priority"
        | "stream"
        | "fixesTrunk"
        | "budgetUsd"
        | "undoes"
        | "parent"
        | "generation"
        | "isSelfFiled"
      >
  > & {
    /** For an item: the phase that it starts at, and which item it is. */
    phase?: string;
    item?: Item;
    items?: string[];
    standsFor?: number;
    aboutTask?: number;
    aboutIdea?: number;
    role?: string;
    after?: number[];
    key?: string;
    size?: Size;
    seed?: Seed;
    isOwnWords?: boolean;
    submitted?: Submitted;
    reads?: number[];
    /** It is numbered apart from the user's tasks, as any advisory task is. */
    isChore?: boolean;
  };

export const MAX_TITLE_CHARACTERS = 300;

export const MAX_BODY_BYTES = 256 * 1024;

export const TOO_LARGE = "is over the limit of 256 KB";

/** For work that nobody has asked for, which every other task goes before. */
export const LAST_PRIORITY = -1000;

export function workflowFor(
  { definitions }: Pick<ProjectContext, "definitions">,
  { workflow: name, seed, items = [], criteria = [], aboutTask, aboutIdea }: Filing,
): Workflow {
  const isEngines = (seed ?? aboutTask ?? aboutIdea) !== undefined;
  const usable = [...definitions.workflows.values()].filter((one) => isEngines || isStartable(one));
  const workflow = usable.find((one) => one.name === name);
  if (workflow && items.length > 0 && !workflow.phases[workflow.start]?.each)
    throw new Refusal(`The workflow "${name}" takes no items.`, "Leave them out.", "input");
  if (workflow && !canLand(workflow) && criteriaOf(criteria).some(({ kind }) => kind === "run")) {
    const because = `The workflow "${name}" changes no code, so a command cannot judge it.`;
    throw new Refusal(because, 'Leave out the criterion that starts with "run:".', "input");
  }
  if (workflow) return workflow;
  const next = `Choose one of: ${usable.map((one) => one.name).join(", ")}.`;
  throw new Refusal(`There is no workflow "${name}".`, next, "input");
}

export function fileTask(context: ProjectContext, filing: Filing): Task {
  const { store, project, config } = context;
  const { title, body = "", criteria = [], allow = [], size, seed = null } = filing;
  const workflow = workflowFor(context, filing);
  const tier = size
    ? chosenTier(size)
    : classify({ title, body, criteria }, pathMatcher(config.riskyPaths));
  const nowMs = context.now();
  const parent = filing.parent ? store.tasks.get(filing.parent) : undefined;
  const inherited = parent?.projectId === project.id ? parent.target : null;
  const fresh = freshParts(filing.phase ?? workflow.start, tier);
  const task = store.tasks.add(
    {
      projectId: project.id,
      target: filing.target ?? inherited ?? context.trunk,
      title,
      workflow: workflow.name,
      priority: filing.priority ?? 0,
      stream: filing.stream ?? null,
      fixesTrunk: filing.fixesTrunk ?? false,
      undoes: filing.undoes ?? null,
      parent: filing.parent ?? null,
      generation: filing.generation ?? parent?.generation ?? 0,
      isSelfFiled: filing.isSelfFiled ?? parent?.isSelfFiled ?? false,
      isAdvisory: workflow.advisory,
      budgetUsd: filing.budgetUsd ?? null,
      state: "queued",
      wait: null,
      origin: {
        ...fresh.origin,
        item: filing.item ?? null,
        afterRound: parent?.progress.rounds ?? 0,
        standsFor: filing.standsFor ?? null,
        aboutTask: filing.aboutTask ?? null,
        aboutIdea: filing.aboutIdea ?? null,
        role: filing.role ?? null,
        given: filing.items ?? [],
        isOwnWords: filing.isOwnWords && context.source === undefined,
        source: context.source,
        submitted: filing.submitted,
        reads: filing.reads?.length ? filing.reads : parent?.origin.reads,
      },
      progress: {
        ...fresh.progress,
        limits: workflow.limits && !filing.item ? { ...workflow.limits, afterSession: 0 } : null,
        // A revert lands on the click that asked for it.
        approved: filing.undoes !== undefined,
      },
      counters: fresh.counters,
      build: { ...fresh.build, seed },
      commit: null,
      createdAtMs: nowMs,
      changedAtMs: nowMs,
    },
    filing.key ?? null,
    { body, criteria, allow },
    filing.isChore ?? (parent ? isChore(parent) : workflow.advisory),
  );
  store.tasks.setDependencies(task.id, filing.after ?? []);
  store.duePages.markDue(project.id, "contract", task.id);
  logTaskEvent(context, task, `Queued${context.source ? ` by ${context.source}` : ""}: ${title}`);
  return task;
}

/** The operator is waiting for it, so it goes to the front of the queue. */
function fileForOperator(context: HomeContext, project: Project, filing: Filing): Task {
  return fileTask(openProject(context, project.id), {
    ...filing,
    priority: context.store.tasks.frontPriority(),
  });
}

/** Asking again finds the task that was filed the first time, and puts a cancelled one back to work. */
export function fileOnce(
  context: HomeContext,
  project: Project,
  filing: Filing & { key: string },
): Task {
  const earlier = context.store.tasks.withKey(project.id, filing.key);
  if (earlier?.state === "cancelled") moveTask(context, earlier, moves.retry, "Opened again.");
  return earlier ?? fileForOperator(context, project, filing);
}
