import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unlessRefused } from "../../core/refusal";
import { demoContaining } from "../../demo/location";
import { projectAt } from "../../engine/api/commands/projects";
import { type AgentAtWork, agentsAtWork, eventFeed } from "../../engine/api/views/activity";
import { type DebtView, type IdeaView, openDebts, openIdeas } from "../../engine/api/views/backlog";
import { configOf, type ConfigView, type WorkflowChoice } from "../../engine/api/views/config";
import { jobsFor, type JobView } from "../../engine/api/views/jobs";
import { notesOf, type NoteView } from "../../engine/api/views/memory";
import {
  type BallotHeading,
  type Queue,
  type QueueItem,
  queueItemOf,
  queueOf,
} from "../../engine/api/views/queue";
import { summaryOfTask } from "../../engine/api/views/tasks";
import type { HomeContext } from "../../engine/state/context";
import { defaultHomeRoot } from "../../system/home";

type View = {
  queue: Queue;
  config: ConfigView;
  agents: AgentAtWork[];
  debts: DebtView[];
  ideas: IdeaView[];
  jobs: JobView[];
};

/** A task as the operator saw it. Rows hand one to the commands. */
export type TaskRef = { project: Project; task: QueueItem };
export type BallotRef = { project: Project; ballot: BallotHeading };
export type DebtRef = { project: Project; debt: DebtView };
export type NoteRef = { project: Project; note: NoteView };
export type JobRef = { project: Project; job: JobView };
export type IdeaRef = { project: Project; idea: IdeaView };

/** What a row of any view may hand to a command. */
export type RowData = Partial<
  TaskRef & BallotRef & DebtRef & IdeaRef & NoteRef & JobRef & { workflow: string }
>;

/** Enough to show any task, even one too old for the queue. */
export type TaskName = { project: Project; task: Pick<QueueItem, "id" | "title"> };

/** A project that this window has open, and what it looked like at the last refresh. */
export class Project {
  /** Unique across homes, and across a store that was lost and recreated. */
  readonly key: string;
  readonly name: string;
  readonly isDemo: boolean;
  view: View;
  readonly #newEvents: ReturnType<typeof eventFeed>;

  static async open(context: HomeContext, folder: string): Promise<Project> {
    const { id, root } = await projectAt(context, folder);
    return new Project(context, id, root);
  }

  private constructor(
    readonly context: HomeContext,
    readonly id: number,
    readonly root: string,
  ) {
    this.key = `${context.home.root}:${context.store.projects.get(id).folder ?? id}`;
    this.name = basename(root);
    this.isDemo = demoContaining(defaultHomeRoot(), root) !== undefined;
    this.#newEvents = eventFeed(context);
    this.view = this.#read();
  }

  get tasks(): TaskRef[] {
    return this.view.queue.items.map((task) => ({ project: this, task }));
  }

  get ballots(): BallotRef[] {
    return this.view.queue.ballots.map((ballot) => ({ project: this, ballot }));
  }

  get debts(): DebtRef[] {
    return this.view.debts.map((debt) => ({ project: this, debt }));
  }

  get ideas(): IdeaRef[] {
    return this.view.ideas.map((idea) => ({ project: this, idea }));
  }

  /** Read when asked for, since there may be megabytes of them. */
  get notes(): NoteRef[] {
    return notesOf(this.context.store, this.id).map((note) => ({ project: this, note }));
  }

  /** Undefined for a task that finished too long ago to be in the queue. */
  task(id: number): TaskRef | undefined {
    return this.tasks.find(({ task }) => task.id === id);
  }

  /** As the store has it now, however long ago it finished. */
  currentTask(id: number): TaskRef {
    return { project: this, task: queueItemOf(this.context, this.id, id) };
  }

  workflow(name: string | undefined): WorkflowChoice | undefined {
    return this.view.config.workflows.find((one) => one.name === name);
  }

  hasDiscussion(id: number): boolean {
    return this.workflow(summaryOfTask(this.context, id).workflow)?.hasDiscussion === true;
  }

  /** Reads the view again, and returns whether it changed. */
  refresh(): boolean {
    const before = this.view;
    this.view = this.#read();
    return !isDeepStrictEqual(this.view, before);
  }

  /** What has happened since the last call, a line each. */
  news(): string[] {
    return this.#newEvents()
      .filter(({ projectId }) => projectId === this.id)
      .map(({ taskId, text }) => `${this.name}${taskId === null ? "" : ` #${taskId}`}: ${text}`);
  }

  #read(): View {
    const { context, id } = this;
    return {
      queue: queueOf(context, id),
      config: configOf(context, id),
      agents: agentsAtWork(context, id),
      debts: openDebts(context.store, id),
      ideas: openIdeas(context.store, id),
      jobs: unlessRefused(() => jobsFor(context, id)) ?? [],
    };
  }
}
