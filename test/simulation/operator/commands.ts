// The operator at the command line: another process, which no crash of the engine touches.
import { Refusal } from "../../../src/core/refusal";
import {
  type CommandInput,
  type CommandName,
  operate,
} from "../../../src/engine/api/commands/table";
import type { HomeContext } from "../../../src/engine/state/context";
import type { Journal } from "../journal";
import { uphold } from "../promises";
import type { Queues } from "../queues";

export const picked = <T>(among: T[], pick: number): T | undefined => among[pick % among.length];

export class OperatorCommands {
  constructor(
    private readonly context: HomeContext,
    private readonly queues: Queues,
    private readonly journal: Journal,
  ) {}

  cancel(pick: number) {
    const id = this.pickAtWork("cancel", pick);
    if (id !== undefined && this.runOn("cancel", { id })) this.journal.interrupt(id);
  }

  retry(pick: number) {
    const id = picked(this.queues.offering("retry"), pick);
    if (id !== undefined) this.runOn("retry", { id });
  }

  /** Returns whether there was anything to retry. */
  retryAll() {
    return this.queues.offering("retry").filter((id) => this.runOn("retry", { id })).length > 0;
  }

  say(pick: number) {
    const id = picked(this.queues.offering("say"), pick);
    const text = `Message ${this.journal.story.length}.`;
    if (id !== undefined && this.runOn("say", { id, text })) {
      this.journal.task(id).unheardMessages.add(text);
    }
  }

  undo(pick: number) {
    const isOwnWork = (id: number) => !this.journal.task(id).undoes;
    const id = picked(this.queues.offering("undo").filter(isOwnWork), pick);
    if (id !== undefined && this.runOn("undo", { id, reason: "No.", rework: pick % 3 === 0 }))
      this.journal.task(id).isUndone = true;
  }

  /** Gives each task that has spent its budget a dollar more. Returns whether there was one. */
  raiseBudgets() {
    const held = this.queues.items().filter(({ topic }) => topic === "taskBudget");
    for (const id of new Set(held.map((item) => item.parent ?? item.id))) {
      const task = this.journal.task(id);
      const usd = (task.budgetUsd ?? 1) + 1;
      if (this.runOn("budget", { id, usd })) task.budgetUsd = usd;
    }
    return held.length > 0;
  }

  setPaused(paused: boolean) {
    for (const { id } of this.queues.projects) this.run(id, paused ? "pause" : "resume", {});
    this.journal.paused = paused;
  }

  /** Half of the picks go to a task whose builder is at work, if there is one. */
  pickAtWork(action: "cancel" | "takeOver", pick: number) {
    const builders = this.context.store.sessions.open().filter(({ edits }) => edits);
    const offering = this.queues.offering(action);
    const building = offering.filter((id) => builders.some(({ taskId }) => taskId === id));
    return picked(pick % 2 === 0 && building.length > 0 ? building : offering, pick);
  }

  runOn<Name extends CommandName>(name: Name, input: CommandInput<Name> & { id: number }) {
    return this.run(this.journal.task(input.id).projectId, name, input);
  }

  /** Undefined if it is refused. */
  run<Name extends CommandName>(projectId: number, name: Name, input: CommandInput<Name>) {
    try {
      const receipt = operate(this.context, projectId, name, input);
      this.journal.count(`operator ${name}`, JSON.stringify(input));
      return receipt;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      uphold("nextStep", error.next !== "", `"${error.because}" came with no next step.`);
      this.journal.count("operator refused", `${name}: ${error.because}`);
      return undefined;
    }
  }
}
