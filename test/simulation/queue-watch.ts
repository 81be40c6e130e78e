// Judges what the engine tells the operator against git and the sessions.
import type { HomeContext } from "../../src/engine/state/context";
import { type QueueItem, queueOf } from "../../src/engine/api/views/queue";
import type { GitReader } from "./git-reader";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import type { Session } from "./scripted-executor";
import { allLines } from "./toy-project";

const standing = ({ id, state, reason }: QueueItem) => `#${id} is ${state}. ${reason ?? ""}`;

export class QueueWatch {
  #read: { revision: number; items: QueueItem[] } | undefined;
  readonly #refs = new Map<number, string>();

  constructor(
    private readonly context: HomeContext,
    private readonly projectId: number,
    private readonly journal: Journal,
    private readonly git: GitReader,
  ) {}

  engineWrote() {
    this.#read = undefined;
  }

  /** Most turns write nothing, so it is read again only after the engine or the operator has. */
  items() {
    const revision = this.context.store.revision();
    if (this.#read?.revision !== revision) {
      this.#read = { revision, items: queueOf(this.context, this.projectId).items };
    }
    return this.#read.items;
  }

  /** The tasks that the engine has said it is putting on trunk. */
  intended() {
    return this.context.store.projects.get(this.projectId).intent?.tasks ?? [];
  }

  inspect(landed: number[], sessions: Session[]) {
    const items = this.items();
    const intended = this.intended();
    const open = this.context.store.sessions.open().map(({ id }) => id);
    uphold("nothingLost", items.length === this.journal.tasks.size, "A task is off the queue.");
    for (const item of items) {
      const { id, state, reason, next } = item;
      const isOnTrunk = landed.includes(id);
      const agrees = state === "done" ? isOnTrunk : !isOnTrunk || intended.includes(id);
      uphold("doneFromGit", agrees, `#${id} is ${state} and ${isOnTrunk ? "on" : "off"} trunk.`);
      if (state === "waiting" || state === "failed") {
        uphold("nextStep", Boolean(reason && next), `#${id} is ${state} and does not say why.`);
      }

      const agents = sessions.filter(({ taskId }) => taskId === id);
      const recorded = agents.filter((session) => !open.includes(session.id));
      this.#inspectCost(item, recorded);
      if (!isOnTrunk && recorded.length === agents.length) this.#inspectKeptWork(id);
    }
  }

  /** The engine is at rest and no session is alive, so each task needs a timer or a button. */
  inspectRest() {
    const items = this.items();
    const isUnfinished = (id: number) => items.find((item) => item.id === id)?.state !== "done";
    for (const item of items.filter(({ state }) => state !== "done")) {
      const isHeld = this.journal.paused && (item.state === "queued" || item.state === "landing");
      const hasButton = item.actions.includes("retry") || item.ballot !== null;
      const canMove = isHeld || hasButton || item.after.some(isUnfinished);
      uphold("nextStep", canMove, `Nothing will move it: ${standing(item)}`);
    }
  }

  /** The operator has cleared every obstacle and pressed no button. */
  inspectWaits() {
    for (const item of this.items()) {
      const isOverdue = item.next?.includes("by itself") ?? false;
      uphold("progress", !isOverdue, `It did not go on by itself: ${standing(item)}`);
    }
  }

  inspectEnd() {
    for (const item of this.items()) uphold("progress", item.state === "done", standing(item));
    const { sessions, worktrees, projects } = this.context.store;
    const { batch, intent } = projects.get(this.projectId);
    const isLeased = worktrees.ofProject(this.projectId).some(({ lease }) => lease);
    uphold("progress", sessions.open().length === 0, "A session is left open.");
    uphold("progress", !isLeased, "A worktree is left leased.");
    uphold("progress", !batch && !intent, "The merge queue is left with work in hand.");
  }

  #inspectCost({ id, costUsd }: QueueItem, recorded: Session[]) {
    const costs = recorded.map(({ ending }) => ending?.costUsd ?? NaN);
    const total = costs.reduce((sum, cost) => sum + cost, 0);
    const expected = Number.isNaN(total) ? null : total;
    uphold("bounded", costUsd === expected, `#${id} shows a cost of ${costUsd}, not ${expected}.`);
  }

  /** It never changes, and reading the task in every turn would be a large part of a seed's time. */
  #refOf(taskId: number) {
    const ref =
      this.#refs.get(taskId) ?? `refs/millwright/ids/${this.context.store.tasks.get(taskId).uid}`;
    this.#refs.set(taskId, ref);
    return ref;
  }

  #inspectKeptWork(taskId: number) {
    const kept = allLines(this.git.at(this.#refOf(taskId))?.files ?? {});
    const missing = this.journal.task(taskId).edits.filter((edit) => !kept.includes(edit));
    uphold("nothingLost", missing.length === 0, `No ref of #${taskId} holds "${missing.join()}".`);
  }
}
