// What the engine shows of all projects, to the operator and to the watchers.
import { isChore } from "../../src/core/tasks/numbers";
import type { TaskAction } from "../../src/engine/api/commands/table";
import { ballotsToAnswer } from "../../src/engine/api/views/ballots";
import { type QueueItem, queueItemOf, queueOf } from "../../src/engine/api/views/queue";
import type { HomeContext } from "../../src/engine/state/context";
import { worktreeOf } from "../../src/engine/work/take-over/programs";
import type { Project } from "./project";

type Reading = { revision: number; items: QueueItem[]; intended: number[]; open: number[] };

export class Queues {
  #reading: Reading | undefined;
  /** The project of each chore that has been on a queue. */
  readonly #chores = new Map<number, number>();
  #told: { reading?: Reading; eventId: number } = { eventId: 0 };

  constructor(
    private readonly context: HomeContext,
    readonly projects: Project[],
  ) {}

  engineWrote() {
    this.#reading = undefined;
  }

  /** The same array until something is written. */
  items() {
    return this.#read().items;
  }

  /** The tasks that the engine has said it is putting on their branch. */
  intended() {
    return this.#read().intended;
  }

  /** The sessions whose ending is not on record. */
  openSessions() {
    return this.#read().open;
  }

  /** What has been logged since the last call. */
  newEvents() {
    const reading = this.#read();
    if (reading === this.#told.reading) return [];
    const { events } = this.context.store;
    const fresh = events.after(this.#told.eventId);
    this.#told = { reading, eventId: events.latestId() };
    return fresh;
  }

  /** The tasks that show this button. */
  offering(action: TaskAction) {
    return this.items().flatMap(({ id, actions }) => (actions.includes(action) ? id : []));
  }

  ballots(colour: "red" | "yellow") {
    const open = this.projects.flatMap(({ id }) => ballotsToAnswer(this.context, id));
    return open.filter((ballot) => ballot.colour === colour);
  }

  /** The worktrees that are ready for the operator. */
  lent() {
    return this.offering("handBack").flatMap((id) => {
      const path = worktreeOf(this.context, id)?.path;
      return path === undefined ? [] : { id, path };
    });
  }

  /** Most turns write nothing, so the store is read again only after the engine or the operator has. */
  #read() {
    const { store } = this.context;
    const revision = store.revision();
    if (this.#reading?.revision === revision) return this.#reading;
    const shown = this.projects.flatMap(({ id }) => queueOf(this.context, id).items);
    this.#reading = {
      revision,
      items: [...shown, ...this.#finishedChores(shown)],
      intended: store.projects.all().flatMap(({ intent }) => intent?.tasks ?? []),
      open: store.sessions.open().map(({ id }) => id),
    };
    return this.#reading;
  }

  /** They leave the queue, and their buttons go with them. */
  #finishedChores(shown: QueueItem[]) {
    for (const { id, projectId } of shown.filter(isChore)) this.#chores.set(id, projectId);
    const gone = [...this.#chores].filter(([id]) => !shown.some((item) => item.id === id));
    return gone
      .map(([id, projectId]) => ({ ...queueItemOf(this.context, projectId, id), actions: [] }))
      .filter(({ group }) => group === "done");
  }
}
