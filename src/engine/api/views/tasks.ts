// Read models of tasks. `TaskSummary` and `TaskDetail` are public JSON.
import { type Cost, totalCost, wholeUsd } from "../../../core/capacity/cost";
import type { Size } from "../../../core/capacity/sizing";
import type { Contract } from "../../../core/contract";
import type { Obstacle } from "../../../core/refusal";
import { unfinished } from "../../../core/tasks/dispatch";
import { isFinished, type Task, type TaskState } from "../../../core/tasks/task";
import type { ProofVerdict } from "../../../core/verdicts/proof";
import type { BuilderReport } from "../../../core/workflows/outputs";
import type { Project } from "../../../store/projects";
import type { Session } from "../../../store/sessions";
import { keptAt, withWorkConfirmed } from "../../repository/kept-work";
import { executorOf } from "../../runs/executors";
import type { GitContext, HomeContext } from "../../state/context";
import { iso } from "../../state/dates";
import { fullDiskObstacle } from "../../state/full-disk";
import { nameOfProject, numberedFrom } from "../../state/other-projects";
import { taskIn } from "../../state/project-context";
import { type Discussion, discussionOf } from "./discussion";
import { type Evidence, evidenceOf } from "./evidence";
import { issueOf, type Link, pullRequestOf } from "./forge";

export type TaskSummary = {
  id: number;
  title: string;
  workflow: string;
  state: TaskState;
  reason: string | null;
  next: string | null;
  rounds: number;
  commit: string | null;
  costUsd: number | null;
  cost: Cost;
  priority: number;
  after: number[];
  size: Size;
  sizeReason: string;
  stream: string | null;
  /** The branch that it builds on and lands on. */
  branch: string | null;
  /** The task that this is an item of. The parent's cost includes this task's. */
  parent: number | null;
  /** The generation of the proposal that it comes from, or 0. */
  generation: number;
  phase: string;
  /** What it is doing, while it runs or lands. */
  activity: string | null;
  /** When a timer wakes it, in ISO 8601. */
  resumesAt: string | null;
  pullRequest: Link | null;
  /** Of its latest round, once that has been judged. */
  proofVerdict: ProofVerdict | null;
  /** The program that filed it through MCP. */
  source: string | null;
  /** The branch that it took its first change from. */
  submitted: { branch: string; commit: string; checkOnly: boolean } | null;
  /** The other projects that its agents may read. */
  reads: string[];
};

type SessionSummary = Pick<
  Session,
  "model" | "channel" | "costUsd" | "round" | "account" | "routing"
> & { role: string; cost: Cost };

export type TaskDetail = TaskSummary &
  Contract &
  Evidence & {
    /** The evidence behind `reason`. */
    detail: string | null;
    report: BuilderReport | null;
    proceedings: Discussion;
    issue: Link | null;
    /** The git ref that holds its unlanded work. */
    ref: string | null;
    sessions: SessionSummary[];
    history: { at: string; text: string }[];
  };

function obstacleOf(context: GitContext, project: Project, task: Task): Obstacle | null {
  if (task.wait) return withWorkConfirmed(context, task, task.wait);
  // Checked on read, since a full disk cannot be recorded in the store.
  const noRoom =
    (task.state === "running" || task.state === "landing") && fullDiskObstacle(context.home);
  if (noRoom) return noRoom;
  if (task.state !== "queued" && task.state !== "landing") return null;
  if (project.paused) return { because: "The queue is paused.", next: "Resume it." };
  const before = unfinished(context.store.tasks.dependencies(task.id));
  if (before.length === 0) return null;
  return {
    because: `It runs after ${numberedFrom(context.store, project.id, before)}.`,
    next: "It starts once that work has landed.",
  };
}

function activityOf(context: HomeContext, task: Task): string | null {
  if (task.state !== "running" && task.state !== "landing") return null;
  const taskId = task.state === "running" ? task.id : null;
  const session = context.store.sessions
    .open()
    .find((open) => open.projectId === task.projectId && open.taskId === taskId);
  const activity =
    session && (executorOf(context, session).activityOf?.(context, session) ?? session.activity);
  if (task.state === "landing") return activity ? `Landing. ${activity}` : "Landing";
  return (
    activity ??
    (task.progress.stage === "gates" && hasWork(task) ? "Waiting for its checks" : "Getting ready")
  );
}

export function summaryOf(context: HomeContext, project: Project, task: Task): TaskSummary {
  const { id, title, workflow, state, commit, priority, stream, wait } = task;
  const { source = null, submitted, reads = [] } = task.origin;
  const cost = totalCost(context.store.ledger.charges({ taskId: id }));
  const resumesAtMs = wait?.wake.by === "capacity" ? wait.wake.atMs : (wait?.retryAtMs ?? null);
  const obstacle = obstacleOf(context, project, task);
  return {
    id,
    title,
    workflow,
    state,
    reason: obstacle?.because ?? null,
    next: obstacle?.next ?? null,
    rounds: task.progress.rounds,
    commit,
    costUsd: wholeUsd(cost),
    cost,
    priority,
    after: context.store.tasks.dependencyIds(id),
    size: task.progress.tier.size,
    sizeReason: task.progress.tier.because,
    stream,
    branch: task.target,
    parent: task.parent,
    generation: task.generation,
    phase: task.progress.phase,
    activity: activityOf(context, task),
    resumesAt: resumesAtMs === null ? null : iso(resumesAtMs),
    pullRequest: pullRequestOf(context.store, id),
    proofVerdict: task.progress.stage === "work" ? null : context.store.gateResults.proofOf(id),
    source,
    submitted: submitted
      ? { branch: submitted.branch, commit: submitted.commit, checkOnly: submitted.isCheckOnly }
      : null,
    reads: reads.map((other) => nameOfProject(context.store.projects.get(other))),
  };
}

export function summaryOfTask(context: HomeContext, id: number): TaskSummary {
  const task = context.store.tasks.get(id);
  return summaryOf(context, context.store.projects.get(task.projectId), task);
}

/** Finished retrospectives and validations are left out, unless `withAdvisory`. */
export function listTasks(
  context: HomeContext,
  projectId: number,
  withAdvisory = false,
): TaskSummary[] {
  return context.store.read(() => {
    const project = context.store.projects.get(projectId);
    return context.store.tasks
      .ofProject(projectId)
      .filter(({ isAdvisory, state }) => withAdvisory || !isAdvisory || !isFinished(state))
      .map((task) => summaryOf(context, project, task));
  });
}

/** How many finished tasks a list or the queue shows, unless it is asked for more. */
export const MAX_FINISHED = 50;

/** A `listTasks` with only the latest of the finished ones. `earlier` counts the rest. */
export function recentTasks(
  context: HomeContext,
  projectId: number,
): { tasks: TaskSummary[]; earlier: number } {
  const { store } = context;
  return store.read(() => {
    const project = store.projects.get(projectId);
    const finished = store.tasks.latestFinished(projectId, MAX_FINISHED);
    const tasks = [...store.tasks.openIn(projectId), ...finished].sort((a, b) => a.id - b.id);
    return {
      tasks: tasks.map((task) => summaryOf(context, project, task)),
      earlier: store.tasks.countFinished(projectId) - finished.length,
    };
  });
}

export function hasWork({ build: { work } }: Task): boolean {
  return work !== null && work.tree !== work.base.tree;
}

/** Throws a refusal if the project has no such task. */
export function showTask(context: HomeContext, projectId: number, id: number): TaskDetail {
  const { store } = context;
  return store.read(() => {
    const project = store.projects.get(projectId);
    const task = taskIn(context.store, project, id);
    return {
      ...summaryOf(context, project, task),
      ...store.tasks.contract(id),
      detail: task.wait?.detail ?? null,
      report: task.build.report,
      proceedings: discussionOf(context.store, task),
      issue: issueOf(context.store, id),
      ref: keptAt(context, task),
      sessions: store.sessions.ofTask(id).flatMap((session) => {
        const { role, model, channel, costUsd, round, account, routing } = session;
        return role === null
          ? []
          : { role, model, channel, costUsd, cost: totalCost([session]), round, account, routing };
      }),
      ...evidenceOf(context, task),
      history: store.events.ofTask(id).map(({ atMs, text }) => ({ at: iso(atMs), text })),
    };
  });
}
