// The operator at the command line: another process, which no crash of the engine touches.
import { Refusal } from "../../src/core/refusal";
import type { HomeContext } from "../../src/engine/state/context";
import { type CommandInput, type CommandName, operate } from "../../src/engine/api/commands/table";
import { openBallots } from "../../src/engine/api/views/ballots";
import { queueOf } from "../../src/engine/api/views/queue";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import type { TaskPlan } from "./scenario";

const MAX_TASKS = 6;

const picked = <T>(among: T[], pick: number): T | undefined => among[pick % among.length];

export class OperatorCommands {
  constructor(
    private readonly context: HomeContext,
    private readonly projectId: number,
    private readonly journal: Journal,
  ) {}

  add({ kind, priority, after: pick }: TaskPlan) {
    const earlier = [...this.journal.tasks.keys()];
    if (earlier.length === MAX_TASKS) return;
    // Half of the picks fall past the earlier tasks, so that many run side by side.
    const after = earlier.filter((_id, index) => index === pick);
    const receipt = this.#run("add", { title: `A task that is ${kind}`, priority, after });
    this.journal.addTask(receipt!.taskId!, kind, after);
  }

  cancel(pick: number) {
    // Half of the picks go to a task whose builder is at work, if there is one.
    const builders = this.context.store.sessions.open().filter(({ edits }) => edits);
    const offering = this.#offering("cancel");
    const building = offering.filter((id) => builders.some(({ taskId }) => taskId === id));
    const id = picked(pick % 2 === 0 && building.length > 0 ? building : offering, pick);
    if (id !== undefined && this.#run("cancel", { id })) this.journal.task(id).cancellations++;
  }

  retry(pick: number) {
    const id = picked(this.#offering("retry"), pick);
    if (id !== undefined) this.#run("retry", { id });
  }

  retryAll() {
    for (const id of this.#offering("retry")) this.#run("retry", { id });
  }

  say(pick: number) {
    const id = picked(this.#offering("say"), pick);
    const text = `Message ${this.journal.story.length}.`;
    if (id !== undefined && this.#run("say", { id, text })) {
      this.journal.task(id).unheardMessages.add(text);
    }
  }

  /** Returns whether there was a ballot. */
  vote(option: "approve" | "reject") {
    // An operator who comes back approves the lot, which is what fills a batch.
    const ballots = openBallots(this.context, this.projectId).slice(
      0,
      option === "approve" ? Infinity : 1,
    );
    const counted = ballots.filter(({ id, topic, task }) => {
      // Only a landing is ever approved, so all that lands must still have passed its review.
      const goOn = { landing: "approve", alarm: "resume" }[topic] ?? "retry";
      const choice = option === "approve" || topic === "alarm" ? goOn : option;
      if (!this.#run("vote", { ballot: id, option: choice })) return false;
      if (choice === "approve") this.journal.task(task).hasVote = true;
      if (choice === "reject") this.journal.task(task).cancellations++;
      return true;
    });
    return counted.length > 0;
  }

  setPaused(paused: boolean) {
    this.#run(paused ? "pause" : "resume", {});
    this.journal.paused = paused;
  }

  /** The tasks that show this button. */
  #offering(action: "cancel" | "retry" | "say") {
    const { items } = queueOf(this.context, this.projectId);
    return items.filter(({ actions }) => actions.includes(action)).map(({ id }) => id);
  }

  #run<Name extends CommandName>(name: Name, input: CommandInput<Name>) {
    try {
      const receipt = operate(this.context, this.projectId, name, input);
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
