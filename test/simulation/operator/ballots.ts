// The operator votes on red ballots, and keeps or vetoes what yellow ones let go ahead.
import type { Ballot } from "../../../src/core/decisions/ballot";
import { AUTO_RUN_KIND, DECISION_KIND } from "../../../src/core/decisions/facts";
import type { Journal } from "../journal";
import type { Queues } from "../queues";
import { type OperatorCommands, picked } from "./commands";

/** A review's objection is never overruled, so all that lands must still have passed its review. */
const GOES_ON: Partial<Record<Ballot["topic"], string>> = {
  landing: "approve",
  change: "approve",
  phase: "approve",
  alarm: "resume",
};

const isAbout = ({ facts }: Ballot, kind: string) => facts.some((fact) => fact.kind === kind);

export class OperatorBallots {
  constructor(
    private readonly commands: OperatorCommands,
    private readonly queues: Queues,
    private readonly journal: Journal,
  ) {}

  /** An operator who comes back approves the lot, which is what fills a batch. Returns whether there was any. */
  approveAll() {
    return this.queues.ballots("red").filter((ballot) => this.#approve(ballot)).length > 0;
  }

  reject() {
    const ballot = this.queues.ballots("red").find(({ topic }) => topic !== "alarm");
    if (!ballot || !this.#vote(ballot, "reject")) return;
    if (isAbout(ballot, DECISION_KIND)) this.journal.refusedDecisions++;
    for (const id of ballot.tasks) {
      this.journal.interrupt(id);
      this.journal.task(id).isCiRefused ||= isAbout(ballot, AUTO_RUN_KIND);
    }
  }

  /** One pick in six keeps the decision instead. */
  veto(pick: number) {
    const ballot = picked(this.queues.ballots("yellow"), pick);
    if (!ballot) return;
    if (pick % 6 === 5) return void this.#vote(ballot, "approve");
    const reason = `Veto ${this.journal.story.length}.`;
    const cancelled = this.queues.items().filter(({ state }) => state === "cancelled");
    if (!this.commands.run(ballot.projectId, "veto", { ballot: ballot.id, reason })) return;
    this.journal.refusedDecisions++;
    for (const id of ballot.tasks) {
      const task = this.journal.task(id);
      this.journal.count(task.landedLines ? "veto after landing" : "veto before landing");
      this.journal.interrupt(id);
      if (task.landedLines) task.isUndone = true;
      // A cancelled task is told nothing, but must still go back to a builder if it is retried.
      else task.unheardVetoes.add(cancelled.some((item) => item.id === id) ? "" : reason);
    }
  }

  #approve(ballot: Ballot) {
    if (!this.#vote(ballot, GOES_ON[ballot.topic] ?? "retry")) return false;
    for (const task of ballot.tasks.map((id) => this.journal.task(id))) {
      if (ballot.topic === "landing" || ballot.topic === "phase") task.hasVote = true;
      if (ballot.topic !== "change") continue;
      if (isAbout(ballot, AUTO_RUN_KIND)) task.isCiAllowed = true;
      if (isAbout(ballot, DECISION_KIND)) task.awaitsRedVote = false;
    }
    return true;
  }

  #vote({ id, projectId, colour, topic }: Ballot, option: string) {
    if (!this.commands.run(projectId, "vote", { ballot: id, option })) return false;
    this.journal.count(`vote on a ${colour} ballot`, topic);
    return true;
  }
}
