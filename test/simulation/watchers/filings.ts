// Judges each task that the engine files by itself: it needs a cause, and each cause files one.
import type { Task } from "../../../src/core/tasks/task";
import { DAY_MS } from "../../../src/core/time";
import type { QueueItem } from "../../../src/engine/api/views/queue";
import type { Store } from "../../../src/store/store";
import type { Filing, Journal } from "../journal";
import { uphold } from "../promises";
import { partOfPlan } from "../sessions/readers";
import { JOB_HOUR, JOB_TITLE, VALIDATIONS_PER_DAY } from "../settings";

/** No two tasks may have the same `key`. */
type Cause = Partial<Filing> & { origin: string; key: string };

const isOpen = ({ state }: QueueItem) => state !== "done" && state !== "cancelled";

export class FilingWatch {
  readonly #filed = new Map<string, number>();
  readonly #validations: string[] = [];
  #lastJobRun: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly journal: Journal,
  ) {}

  /** Puts each new task in the journal. */
  inspect(items: QueueItem[]) {
    const fresh = items.filter(({ id }) => !this.journal.tasks.has(id));
    for (const { id } of fresh.toSorted((a, b) => a.id - b.id)) {
      const task = this.store.tasks.get(id);
      const { key, ...filing } = this.#causeOf(task, items);
      const name = `${filing.origin} for ${key}`;
      uphold("nothingTwice", !this.#filed.has(name), `#${id} is ${name}, and not the first.`);
      this.#filed.set(name, id);
      const lands = ["feature", "revert"].includes(task.workflow);
      this.journal.addTask(id, { projectId: task.projectId, branch: "main", lands, ...filing });
      this.journal.count(`filed ${filing.origin}`, `#${id}`);
    }
  }

  #causeOf(task: Task, items: QueueItem[]): Cause {
    const { title, undoes, parent, origin } = task;
    const [, part, plan] = /^Part (\d) of plan (\d+)$/.exec(title) ?? [];
    if (undoes !== null) return { ...this.#takingBack(undoes), origin: "a revert", undoes };
    if (title.startsWith("Rework")) return this.#rework(origin.standsFor!);
    if (plan) return this.#partOfPlan(Number(part), Number(plan));
    if (parent !== null) return this.#item(title, parent);
    if (origin.aboutTask !== null) return this.#retrospective(origin.aboutTask);
    if (origin.aboutIdea !== null) return this.#validation(title.replace(/^.*: /, ""));
    if (title === JOB_TITLE) return this.#jobRun(task.id, items);
    const isApproved = this.journal.proposals.get(title)?.isApproved === true;
    uphold("engineApplies", isApproved, `Nobody asked for "${title}", nor approved it.`);
    return { origin: "a proposal", key: title, isFromProposal: true };
  }

  #placeOf(taskId: number) {
    const { projectId, branch } = this.journal.task(taskId);
    return { projectId, branch };
  }

  #takingBack(undoneId: number) {
    const { isUndone } = this.journal.task(undoneId);
    uphold("operatorObeyed", isUndone, `#${undoneId} is being taken back, and nobody asked.`);
    return { ...this.#placeOf(undoneId), key: `#${undoneId}` };
  }

  #rework(undoneId: number): Cause {
    const revert = this.#filed.get(`a revert for #${undoneId}`);
    uphold("vetoUndoes", revert !== undefined, `#${undoneId} is reworked, and not reverted.`);
    const { isFromProposal, budgetUsd } = this.journal.task(undoneId);
    const inherited = { isFromProposal, budgetUsd };
    return { ...this.#takingBack(undoneId), ...inherited, origin: "a rework", after: [revert!] };
  }

  #partOfPlan(part: number, planId: number): Cause {
    const origin = "a part of a plan";
    const { hasVote } = this.journal.task(planId);
    uphold("operatorObeyed", hasVote, `The plan of #${planId} was filed with no vote.`);
    const before = this.#filed.get(`${origin} for ${partOfPlan(part - 1, planId)}`);
    const after = before === undefined ? [] : [before];
    return { ...this.#placeOf(planId), origin, key: partOfPlan(part, planId), after };
  }

  /** A run whose items were all cancelled files them again when it is retried. */
  #item(title: string, parent: number): Cause {
    const earlier = [...this.journal.tasks.values()].filter((task) => task.parent === parent);
    const cancelled = earlier.filter(({ interruptions }) => interruptions > 0).length;
    const key = `${title} of #${parent}, after ${cancelled} cancelled`;
    return { ...this.#placeOf(parent), origin: "an item", key, parent };
  }

  #retrospective(about: number): Cause {
    return { origin: "a retrospective", key: `#${about}`, about };
  }

  #validation(proposal: string): Cause {
    const { day, proposals } = this.journal;
    const { isFromProposal } = proposals.get(proposal)!;
    uphold("bounded", !isFromProposal, `"${proposal}" came from a proposal, and is checked.`);
    this.#validations.push(day);
    const count = this.#validations.filter((other) => other === day).length;
    uphold("bounded", count <= VALIDATIONS_PER_DAY, `${count} proposals were checked in a day.`);
    return { origin: "a validation", key: `${proposal} on ${day}`, proposal };
  }

  #jobRun(taskId: number, items: QueueItem[]): Cause {
    const overlaps = items.some((item) => item.id === this.#lastJobRun && isOpen(item));
    uphold("bounded", !overlaps, "A job ran again before its last run had finished.");
    this.#lastJobRun = taskId;
    const night = Math.floor(this.journal.nowMs / DAY_MS - JOB_HOUR / 24);
    return { origin: "a job's run", key: `night ${night}` };
  }
}
