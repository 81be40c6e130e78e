// Puts a task in the queue, for the operator or for the engine.
import { chosenTier, classify, type Size } from "../../core/capacity/sizing";
import { type Contract, criteriaOf } from "../../core/contract";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import * as moves from "../../core/tasks/moves";
import { freshProgress, type Seed, type Task } from "../../core/tasks/task";
import type { Item } from "../../core/workflows/conclusion";
import { canLand, isStartable, type Workflow } from "../../core/workflows/workflow";
import type { Project } from "../../store/projects";
import type { Line } from "../state/context";
import { openSite, type Site } from "../state/project-context";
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
        | "isLeashed"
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
  };

export const MOST_TITLE_CHARACTERS = 300;

/** For work that nobody has asked for, which every other task goes before. */
export const LAST_PRIORITY = -1000;

export function workflowFor(
  { staff }: Site,
  { workflow: name, seed, items = [], criteria = [], aboutTask, aboutIdea }: Filing,
): Workflow {
  const isEngines = (seed ?? aboutTask ?? aboutIdea) !== undefined;
  const usable = [...staff.workflows.values()].filter((one) => isEngines || isStartable(one));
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

export function fileTask(site: Site, filing: Filing): Task {
  const { store, project, config } = site;
  const { title, body = "", criteria = [], allow = [], size, seed = null } = filing;
  const workflow = workflowFor(site, filing);
  const tier = size
    ? chosenTier(size)
    : classify({ title, body, criteria }, pathMatcher(config.riskyPaths));
  const nowMs = site.now();
  const parent = filing.parent ? store.tasks.get(filing.parent) : undefined;
  const task = store.tasks.add(
    {
      projectId: project.id,
      target: filing.target ?? parent?.target ?? site.trunk,
      title,
      workflow: workflow.name,
      priority: filing.priority ?? 0,
      stream: filing.stream ?? null,
      fixesTrunk: filing.fixesTrunk ?? false,
      undoes: filing.undoes ?? null,
      parent: filing.parent ?? null,
      generation: filing.generation ?? parent?.generation ?? 0,
      isLeashed: filing.isLeashed ?? parent?.isLeashed ?? false,
      isAdvisory: workflow.advisory,
      budgetUsd: filing.budgetUsd ?? null,
      state: "queued",
      wait: null,
      progress: {
        ...freshProgress(filing.phase ?? workflow.start, tier),
        item: filing.item ?? null,
        afterRound: parent?.progress.rounds ?? 0,
        standsFor: filing.standsFor ?? null,
        aboutTask: filing.aboutTask ?? null,
        aboutIdea: filing.aboutIdea ?? null,
        role: filing.role ?? null,
        given: filing.items ?? [],
        limits: workflow.limits && !filing.item ? { ...workflow.limits, afterSession: 0 } : null,
        seed,
        // A revert lands on the click that asked for it.
        approved: filing.undoes !== undefined,
      },
      commit: null,
      createdAtMs: nowMs,
      changedAtMs: nowMs,
    },
    filing.key ?? null,
    { body, criteria, allow },
  );
  store.tasks.setDependencies(task.id, filing.after ?? []);
  store.papers.markDue(project.id, "contract", task.id);
  logTaskEvent(site, task, `Queued: ${title}`);
  return task;
}


export const MOST_BODY_BYTES = 256 * 1024;

export const TOO_LARGE = "is over the limit of 256 KB";



/** The operator is there and waiting, so it goes ahead of the queue. */
function fileForOperator(line: Line, project: Project, filing: Filing): Task {
  return fileTask(openSite(line, project.id), {
    ...filing,
    priority: line.store.tasks.frontPriority(),
  });
}

/** Asking again finds the task that was filed the first time, and puts a cancelled one back to work. */
export function fileOnce(line: Line, project: Project, filing: Filing & { key: string }): Task {
  const earlier = line.store.tasks.withKey(project.id, filing.key);
  if (earlier?.state === "cancelled") moveTask(line, earlier, moves.retry, "Opened again.");
  return earlier ?? fileForOperator(line, project, filing);
}

