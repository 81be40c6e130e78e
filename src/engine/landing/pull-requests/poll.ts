// One poll of one pull request: its stored state, and the ways in which it moves the task.
import type { Pull } from "../../../core/pull-requests/forge";
import { marker } from "../../../core/pull-requests/forge-text";
import {
  isAtForge,
  type PullRequest,
  type PullState,
} from "../../../core/pull-requests/pull-request";
import { waitOnForge } from "../../../core/tasks/moves";
import type { Task, Tip } from "../../../core/tasks/task";
import { type ForgeHoldUp, needsOperator } from "../../../core/tasks/wait";
import { DAY_MS, spanText } from "../../../core/time";
import type { Connection } from "../../forge/connection";
import type { ProjectContext } from "../../state/project-context";
import { withoutSecrets } from "../../state/secrets";
import { isCurrent, moveTask } from "../../state/transitions";

export class PullPoll {
  /** As it was when the poll began. A move does nothing if the task has moved since. */
  readonly task: Task;
  readonly forge: Connection["forge"];

  constructor(
    readonly context: ProjectContext,
    readonly connection: Connection,
    public known: PullRequest,
    public trunk: Tip,
  ) {
    this.task = context.store.tasks.get(known.taskId);
    this.forge = connection.forge;
  }

  /** Stores changes without reading back, so a poll keeps to the change that it began with. */
  remember(changes: Partial<PullState>): void {
    this.context.store.pullRequests.update(this.known.id, changes);
    this.known = { ...this.known, ...changes };
  }

  /** Runs `act` in a transaction, unless the task has moved or proposed something else. */
  ifUnchanged(act: () => void): boolean {
    const { store } = this.context;
    return store.transaction(() => {
      const isSame =
        store.pullRequests.get(this.known.id).change.commit === this.known.change.commit;
      if (!isSame || !isCurrent(this.context.store, this.task)) return false;
      act();
      return true;
    });
  }

  move(changes: Partial<PullState>, move: (task: Task) => Task, event?: string): void {
    this.ifUnchanged(() => {
      this.remember(changes);
      moveTask(this.context, this.task, move, event);
    });
  }

  pollAgain(): void {
    this.context.store.pullRequests.nudge("taskId", this.task.id);
  }

  /** People merge it if the config says so, or if the token can only write to a fork. */
  async isLeftToPeople(): Promise<boolean> {
    if (this.context.config.land.merge === "people") return true;
    return this.connection.fork !== undefined && !(await this.forge.mayPush());
  }

  /** The authors among these who have write access, or whose pull request from a fork it is. */
  async writersAmong(things: readonly { author: string }[]): Promise<Set<string>> {
    const writers = new Set<string>();
    for (const author of new Set(things.map((one) => one.author)))
      if (await this.forge.hasSay(author)) writers.add(author);
    return writers;
  }

  /** Posts once, even after a lost reply. Anybody can type a marker, so only a writer's counts. */
  async comment({ number }: Pull, key: string, text: string): Promise<void> {
    const start = marker(key);
    const marked = (await this.forge.comments(number)).filter((one) => one.text.startsWith(start));
    if ((await this.writersAmong(marked)).size > 0) return;
    await this.forge.comment(number, `${start}\n${withoutSecrets(this.context, text)}`);
  }
}

/** Hands a wait that has lasted too long to the operator, whoever else could end it. */
function escalatedIfOld(
  context: Pick<ProjectContext, "config" | "now">,
  { wait, changedAtMs }: Task,
  reason: ForgeHoldUp,
): ForgeHoldUp {
  const { because, on } = reason;
  if (on === "operator" || wait?.because !== because) return reason;
  const timeoutMs = Math.max(context.config.land.ciTimeout, on === "people" ? DAY_MS : 0);
  if (!needsOperator(wait) && context.now() - changedAtMs <= timeoutMs) return reason;
  const next = `That has been so for over ${spanText(timeoutMs)}. Look into it. It still goes on by itself.`;
  return { on: "operator", because, next };
}

/** Keeps the reason of a task that waits on its forge up to date. */
export function holdUp(
  context: Pick<ProjectContext, "config" | "now" | "store">,
  taskId: number,
  reason: ForgeHoldUp,
): void {
  const task = context.store.tasks.get(taskId);
  const { because, next, on } = escalatedIfOld(context, task, reason);
  if (!isAtForge(task) || (task.wait?.because === because && task.wait.next === next)) return;
  moveTask(context, task, (now) =>
    isAtForge(now) ? waitOnForge(now, { because, next, on }) : now,
  );
}
