// A project's queue. Finished tasks are capped, so only a search slows down as they accumulate.
import type { Ballot } from "../../../core/decisions/ballot";
import { isAtForge } from "../../../core/pull-requests/pull-request";
import { dispatchOrder } from "../../../core/tasks/dispatch";
import { taskFilter } from "../../../core/tasks/filter";
import { isFinished, type Task } from "../../../core/tasks/task";
import { ballotOf, needsOperator, type Wait } from "../../../core/tasks/wait";
import type { Project } from "../../../store/projects";
import type { HomeContext } from "../../state/context";
import { engineIsRunning } from "../../state/engine-lock";
import { taskIn } from "../../state/project-context";
import { actionsFor, type TaskAction } from "../commands/table";
import { ballotsToAnswer } from "./ballots";
import { hasWork, MAX_FINISHED, summaryOf, type TaskSummary } from "./tasks";

export type Group = "needsYou" | "running" | "queued" | "done";

export type QueueItem = TaskSummary & {
  projectId: number;
  group: Group;
  actions: TaskAction[];
  /** The red ballot that it waits on. */
  ballot: Ballot | null;
  topic: Wait["topic"];
  place: Wait["place"];
  clash: Wait["clash"];
  budget: Wait["budget"];
  /** The branches to choose from, if it waits at an operator phase. */
  choices: string[];
  /** Its title as an item of its parent task. */
  item: string | null;
  hasChanges: boolean;
  isAtForge: boolean;
  canBeVetoed: boolean;
  undoneBy: number | null;
};

export type BallotHeading = Pick<Ballot, "id" | "colour" | "topic" | "question" | "tasks">;

export type Queue = { paused: boolean; items: QueueItem[]; ballots: BallotHeading[] };

function groupOf(task: Task): Group {
  const { state, wait } = task;
  if (isFinished(state)) return "done";
  if (wait && needsOperator(wait)) return "needsYou";
  return state === "running" || state === "landing" || isAtForge(task) ? "running" : "queued";
}

/** Whether tasks of this project, or else of any, wait only for an engine. */
export function lacksEngine(
  { home, store }: Pick<HomeContext, "home" | "store">,
  projectId?: number,
): boolean {
  if (engineIsRunning(home)) return false;
  const paused = store.projects.pausedIds();
  const isDue = (task: Task): boolean =>
    task.projectId === (projectId ?? task.projectId) &&
    groupOf(task) !== "needsYou" &&
    (!paused.has(task.projectId) || task.state === "running");
  return store.tasks.open().some(isDue);
}

function headingOf({ id, colour, topic, question, tasks }: Ballot): BallotHeading {
  return { id, colour, topic, question, tasks };
}

function itemOf(context: HomeContext, project: Project, task: Task, ballots: Ballot[]): QueueItem {
  return {
    ...summaryOf(context, project, task),
    projectId: project.id,
    group: groupOf(task),
    actions: actionsFor(task),
    ballot: ballots.find(({ id }) => id === ballotOf(task.wait)) ?? null,
    topic: task.wait?.topic,
    place: task.wait?.place,
    clash: task.wait?.clash,
    budget: task.wait?.budget,
    choices: task.wait?.choices ?? [],
    item: task.origin.item?.title ?? null,
    hasChanges: hasWork(task),
    isAtForge: isAtForge(task),
    canBeVetoed: ballots.some(
      ({ colour, tasks }) => colour === "yellow" && tasks.includes(task.id),
    ),
    undoneBy: task.state === "done" ? (context.store.tasks.undoing(task.id)?.id ?? null) : null,
  };
}

/** Open tasks in the order they would start, then the latest finished ones, newest first. */
export function queueOf(context: HomeContext, projectId: number): Queue {
  const { store } = context;
  return store.read(() => {
    const project = store.projects.get(projectId);
    const ballots = ballotsToAnswer(context, projectId);
    const open = store.tasks.openIn(projectId);
    const tasks = [
      ...open.toSorted(dispatchOrder),
      ...store.tasks.latestFinished(projectId, MAX_FINISHED),
    ];
    const items = tasks.map((task) => itemOf(context, project, task, ballots));
    return { paused: project.paused, items, ballots: ballots.map(headingOf) };
  });
}

/** One task, however long ago it ended. Throws a refusal if the project has no such task. */
export function queueItemOf(context: HomeContext, projectId: number, id: number): QueueItem {
  const { store } = context;
  return store.read(() => {
    const project = store.projects.get(projectId);
    const ballots = ballotsToAnswer(context, projectId);
    return itemOf(context, project, taskIn(store, project, id), ballots);
  });
}

/** The latest finished tasks that match, however long ago they ended. */
export function findFinished(context: HomeContext, projectId: number, filter: string): QueueItem[] {
  const { store } = context;
  return store.read(() => {
    const found = store.tasks.finishedHeadings(projectId).filter(taskFilter(filter));
    const tasks = found.slice(0, MAX_FINISHED).map(({ id }) => store.tasks.get(id));
    const [project, ballots] = [store.projects.get(projectId), ballotsToAnswer(context, projectId)];
    return tasks.map((task) => itemOf(context, project, task, ballots));
  });
}
