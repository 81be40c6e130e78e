// What the engine shows of all projects, to the operator and to the watchers.
import type { TaskAction } from "../../src/engine/api/commands/table";
import { ballotsToAnswer } from "../../src/engine/api/views/ballots";
import { type QueueItem, queueOf } from "../../src/engine/api/views/queue";
import type { HomeContext } from "../../src/engine/state/context";
import { worktreeOf } from "../../src/engine/work/take-over/programs";
import type { Project } from "./project";

type Reading = { revision: number; items: QueueItem[]; intended: number[]; open: number[] };

export class Queues {
  #reading: Reading | undefined;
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
    this.#reading = {
      revision,
      items: this.projects.flatMap(({ id }) => queueOf(this.context, id).items),
      intended: store.projects.all().flatMap(({ intent }) => intent?.tasks ?? []),
      open: store.sessions.open().map(({ id }) => id),
    };
    return this.#reading;
  }
}
