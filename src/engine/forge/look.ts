// One look at one pull request: what the keeper knows during it, and how it moves the task.
import { waitOnForge } from "../../core/moves";
import type { Pull } from "../../core/forge";
import { isMarked, marker } from "../../core/forge-text";
import { isAtForge, type PullRequest, type PullState } from "../../core/pull-request";
import type { Task, Tip } from "../../core/task";
import type { ForgeHoldUp } from "../../core/wait";
import type { Line } from "../line";
import { withoutSecrets } from "../memory/writing";
import type { Site } from "../site";
import { isCurrent, moveTask } from "../transitions";
import type { Connection } from "./connection";

export class Look {
  /** As it was when the look began. A move does nothing if the task has gone on since. */
  readonly task: Task;
  readonly forge: Connection["forge"];

  constructor(
    readonly site: Site,
    readonly connection: Connection,
    public known: PullRequest,
    public trunk: Tip,
  ) {
    this.task = site.store.tasks.get(known.taskId);
    this.forge = connection.forge;
  }

  /** What the task has proposed meanwhile is left out, so that a look deals with one change. */
  remember(changes: Partial<PullState>): void {
    this.site.store.pullRequests.update(this.known.id, changes);
    this.known = { ...this.known, ...changes };
  }

  /** Runs `act` in a transaction, unless the task has moved or proposed something else. */
  ifUnchanged(act: () => void): boolean {
    const { store } = this.site;
    return store.transaction(() => {
      const isSame =
        store.pullRequests.get(this.known.id).change.commit === this.known.change.commit;
      if (!isSame || !isCurrent(this.site, this.task)) return false;
      act();
      return true;
    });
  }

  move(changes: Partial<PullState>, move: (task: Task) => Task, event?: string): void {
    this.ifUnchanged(() => {
      this.remember(changes);
      moveTask(this.site, this.task, move, event);
    });
  }

  lookAgain(): void {
    this.site.store.pullRequests.nudge("taskId", this.task.id);
  }

  /** It is posted once, even if the reply to an earlier try was lost. */
  async comment({ number }: Pull, key: string, text: string): Promise<void> {
    const start = marker(key);
    const marked = (await this.forge.comments(number)).filter((one) => isMarked(one.text));
    if (marked.some((one) => one.text.startsWith(start))) return;
    await this.forge.comment(number, `${start}\n${withoutSecrets(this.site, text)}`);
  }
}

/** Keeps the reason of a task that waits on its forge up to date. */
export function holdUp(line: Line, taskId: number, { because, next, on }: ForgeHoldUp): void {
  const task = line.store.tasks.get(taskId);
  if (!isAtForge(task) || (task.wait?.because === because && task.wait.next === next)) return;
  moveTask(line, task, (now) => (isAtForge(now) ? waitOnForge(now, { because, next, on }) : now));
}
