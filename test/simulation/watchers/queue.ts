// Judges what the engine tells the operator against git and the sessions.
import { existsSync } from "node:fs";
import { isChore } from "../../../src/core/tasks/numbers";
import type { QueueItem } from "../../../src/engine/api/views/queue";
import type { Store } from "../../../src/store/store";
import { filesIn } from "../git-reader";
import type { Journal } from "../journal";
import { uphold } from "../promises";
import type { Queues } from "../queues";
import type { Session } from "../sessions/scripted-executor";
import { allLines } from "../toy-project";
import { ROUNDING_USD } from "./budgets";

const standing = ({ id, state, reason }: QueueItem) => `#${id} is ${state}. ${reason ?? ""}`;

/** The engine drops a chore of its own that fails, and a run goes on without a cancelled item. */
function isSettled(item: QueueItem, items: QueueItem[]) {
  const isLeftOut = items.some(({ id, state }) => id === item.parent && state === "done");
  return item.state === "done" || (item.state === "cancelled" && (isChore(item) || isLeftOut));
}

export class QueueWatch {
  readonly #refs = new Map<number, string>();
  readonly #heldByBudgets = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly queues: Queues,
    private readonly journal: Journal,
    private readonly sessions: Session[],
  ) {}

  inspect(landed: number[]) {
    const items = this.queues.items();
    const open = this.queues.openSessions();
    uphold("nothingLost", items.length === this.journal.tasks.size, "A task is off the queue.");
    for (const item of items) {
      const { id, state, reason, next } = item;
      const isOnTrunk = landed.includes(id);
      if (this.journal.task(id).lands) this.#inspectLanding(item, isOnTrunk);
      if (state === "waiting" || state === "failed") {
        uphold("nextStep", Boolean(reason && next), `#${id} is ${state} and does not say why.`);
      }

      const agents = this.sessions.filter(
        ({ taskId }) => taskId === id || this.journal.tasks.get(taskId)?.parent === id,
      );
      const recorded = agents.filter((session) => !open.includes(session.id));
      this.#inspectCost(item, recorded);
      if (!isOnTrunk && recorded.length === agents.length) this.#inspectKeptWork(id);
    }
  }

  /** The engine is at rest and no session is alive, so each task needs a timer or a button. */
  inspectRest() {
    const items = this.queues.items();
    const isUnfinished = (id: number) => items.find((item) => item.id === id)?.state !== "done";
    for (const item of items.filter((one) => !isSettled(one, items))) {
      const isHeld = this.journal.paused && (item.state === "queued" || item.state === "landing");
      const hasButton = item.actions.includes("retry") || item.ballot !== null;
      const awaitsItem = items.some(({ id, parent }) => parent === item.id && isUnfinished(id));
      const canMove = isHeld || hasButton || awaitsItem || item.after.some(isUnfinished);
      uphold("nextStep", canMove, `Nothing will move it: ${standing(item)}`);
    }
  }

  /** The operator has cleared every obstacle and pressed no button. */
  inspectWaits() {
    for (const item of this.queues.items()) {
      const isOverdue = item.next?.includes("by itself") ?? false;
      uphold("progress", !isOverdue, `It did not go on by itself: ${standing(item)}`);
    }
  }

  inspectEnd() {
    const items = this.queues.items();
    for (const item of items) uphold("progress", isSettled(item, items), standing(item));
    const { sessions, worktrees, projects } = this.store;
    uphold("progress", sessions.open().length === 0, "A session is left open.");
    for (const { id, batch, intent } of projects.all()) {
      // One that was lent to the operator stays theirs until its task is swept.
      const isLeased = worktrees.ofProject(id).some(({ lease }) => lease && !lease.isOperators);
      uphold("progress", !isLeased, "A worktree is left leased.");
      uphold("progress", !batch && !intent, "The merge queue is left with work in hand.");
    }
  }

  #inspectLanding({ id, state, proofVerdict }: QueueItem, isOnTrunk: boolean) {
    const isDone = state === "done";
    const agrees = isDone ? isOnTrunk : !isOnTrunk || this.queues.intended().includes(id);
    uphold("doneFromGit", agrees, `#${id} is ${state} and ${isOnTrunk ? "on" : "off"} trunk.`);
    const { hasFailedWithoutCode, landedAsUnproven } = this.journal.task(id);
    const isHonest = proofVerdict !== "proven" || hasFailedWithoutCode;
    const isShown = !isDone || !landedAsUnproven || proofVerdict === "unproven";
    uphold(
      "proven",
      isHonest && isShown,
      `The queue shows the proof of #${id} as ${proofVerdict}.`,
    );
  }

  #inspectCost({ id, costUsd, topic, budget }: QueueItem, recorded: Session[]) {
    const costs = recorded.map(({ ending }) => ending?.costUsd ?? NaN);
    const total = costs.reduce((sum, cost) => sum + cost, 0);
    const agrees =
      costUsd === null ? Number.isNaN(total) : Math.abs(costUsd - total) < ROUNDING_USD;
    uphold("bounded", agrees, `#${id} shows a cost of ${costUsd}, not ${total}.`);

    const spent = topic === "taskBudget" ? "its own budget" : budget;
    if (!spent || this.#heldByBudgets.has(`${id} ${spent}`)) return;
    this.#heldByBudgets.add(`${id} ${spent}`);
    this.journal.count(`task held by ${spent}`, `#${id}`);
  }

  /** It never changes, and reading the task in every turn would be a large part of a seed's time. */
  #refOf(taskId: number) {
    const ref = this.#refs.get(taskId) ?? `refs/millwright/ids/${this.store.tasks.get(taskId).uid}`;
    this.#refs.set(taskId, ref);
    return ref;
  }

  #inspectKeptWork(taskId: number) {
    const task = this.journal.task(taskId);
    const { projectId, edits, submittedBranch, lentFolder } = task;
    if (edits.length === 0) return;
    const { git } = this.queues.projects.find(({ id }) => id === projectId)!;
    const snapshot = git.at(this.#refOf(taskId)) ?? git.at(`refs/heads/${submittedBranch}`);
    const kept = allLines(snapshot?.files ?? {});
    if (edits.every((edit) => kept.includes(edit))) return void (task.lentFolder = undefined);
    const byHand = lentFolder && existsSync(lentFolder) ? allLines(filesIn(lentFolder)) : [];
    const missing = edits.filter((edit) => !kept.includes(edit) && !byHand.includes(edit));
    uphold("nothingLost", missing.length === 0, `No ref of #${taskId} holds "${missing.join()}".`);
  }
}
