// Answering a ballot. Each answer is one transaction, so a second click finds the ballot closed.
import * as z from "zod";
import { type Ballot, isOpen, type Option, outcomeWords } from "../../../core/decisions/ballot";
import { ESCALATION_KIND, floorOf, isNewDependency } from "../../../core/decisions/facts";
import { isOfStream } from "../../../core/decisions/roll-up";
import { bullets } from "../../../core/markdown";
import { Refusal } from "../../../core/refusal";
import { numbered } from "../../../core/tasks/dispatch";
import * as moves from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { awaitsAnswer, ballotOf, forOperator } from "../../../core/tasks/wait";
import { latestRound } from "../../../core/verdicts/evidence";
import { DECISION, OPERATOR } from "../../../core/workflows/prompt";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import { standingOf } from "../../decisions/standing";
import { suggestRule } from "../../learning/design-rules";
import { closeBallot } from "../../state/ballots";
import type { HomeContext, StoreContext } from "../../state/context";
import { moveTask } from "../../state/transitions";
import { giveFeedback } from "../../work/prompts/assignment";
import { grantAsked } from "../../worktrees/denials";
import { leaveReply, takeBranch } from "./choose";
import { command, freeText, numberOf } from "./command";
import { refuse, vetoBallot } from "./veto";

type Effect = (context: HomeContext, task: Task, ballot: Ballot, option: Option) => Task;

export const ballotId = z.int("expected a ballot's number");
export const SEE_OPEN_BALLOTS = 'Show the ballots in the editor, or run "millwright ballots".';

function openBallot(context: StoreContext, project: Project, id: number): Ballot {
  const ballot = context.store.ballots.find(id);

  if (ballot?.projectId !== project.id)
    throw new Refusal(`This project has no ballot ${id}.`, SEE_OPEN_BALLOTS);
  if (isOpen(ballot, context.now())) return ballot;
  const isFinal = ballot.state === "open" || ballot.state === "final";
  const outcome = isFinal ? "Its veto window has closed" : outcomeWords(ballot);
  const undo = `To take the work back, undo #${ballot.tasks[0]}.`;
  throw new Refusal(
    `Ballot ${id} is not open. ${outcome.replace(/\.?$/, ".")}`,
    isFinal ? undo : SEE_OPEN_BALLOTS,
  );
}

export function optionNamed({ id, options }: Ballot, name: string | undefined): Option {
  const option = options.find((one) => one.id === name);
  if (option) return option;
  const next = `Choose ${options.map((one) => one.id).join(" or ")}.`;
  throw new Refusal(`Ballot ${id} has no option "${name}".`, next, "input");
}

function factList({ facts }: Ballot): string {
  return bullets(facts.filter(({ kind }) => kind !== ESCALATION_KIND).map(({ text }) => text));
}

/** Approves. A builder that had escalated or lacked its packages continues in the same round. */
const allow: Effect = (context, task, ballot) => {
  const { stage } = task.progress;
  const { report, installed } = task.build;
  if (ballot.topic !== "change")
    return moves.wake(moves.update(task, { progress: { approved: stage === "land" } }));
  // Only red questions are asked before the review, so only their answers can inform it.
  const allowed = `The operator has allowed this:\n${factList(ballot)}`;
  if (floorOf(ballot.facts) === "red") giveFeedback(context.store, task, DECISION, allowed);

  const own = latestRound(context.store.gateResults.ofTask(task.id)).flatMap(({ facts }) => facts);
  const contract = context.store.tasks.contract(task.id);
  const { open } = standingOf(context.store, task, contract.allow, own);
  const packages = own.filter(isNewDependency).map(({ name }) => name);
  const lacksPackages = packages.some((name) => !installed.includes(name));
  // Nothing is installed while the task has another red question to ask.
  if (floorOf(open) === "red" || !(lacksPackages || report?.status === "escalate"))
    return moves.wake(task);
  const resumed = moves.update(task, {
    progress: { stage: lacksPackages ? "install" : "work", midRound: true },
    build: { installed: [...new Set([...installed, ...packages])] },
  });
  return moves.wake(resumed);
};

function withFeedback(text: (ballot: Ballot, option: Option) => string): Effect {
  return (context, task, ballot, option) => {
    giveFeedback(context.store, task, OPERATOR, text(ballot, option));
    return moves.reopen(task);
  };
}

const choice = ({ label, consequence }: Option): string =>
  `The answer is: ${label}. ${consequence}`;

/** Wakes the task. A builder that stopped mid-round to ask is told the answer. */
function withAnswer(answer: string): Effect {
  return (context, task, ballot) => {
    const text = `${ballot.question}\nThe operator has ${answer} this.`;
    if (task.progress.midRound) giveFeedback(context.store, task, DECISION, text);
    return moves.wake(task);
  };
}

const effects: Record<Exclude<Option["effect"], "branch">, Effect> = {
  allow,
  refuse: withFeedback(
    (ballot, option) => `This was refused:\n${factList(ballot)}\n${choice(option)}`,
  ),
  instruct: withFeedback((ballot, option) => `${ballot.question}\n${choice(option)}`),
  grant: withAnswer("allowed"),
  withhold: withAnswer("refused"),
  retry: (_, task) => moves.reopen(task),
  cancel: (_, task) => moves.cancel(task),
  resume: (_, task) => moves.wake(task),
  hold: (_, task) => {
    const because = "It is held while you reword it.";
    const next = "Edit it, send it a message, or retry.";
    return moves.park(task, forOperator({ because, next }));
  },
};

function startsByItself({ state, wait }: Task): boolean {
  return wait ? !awaitsAnswer(wait) : state === "queued";
}

function answerRed(context: HomeContext, ballot: Ballot, option: Option): string {
  const { effect, label } = option;
  closeBallot(context, ballot, { state: "answered", answer: option.id });
  if (effect === "allow") context.store.rulings.set(ballot, true);
  if (effect === "refuse") refuse(context.store, ballot);
  if (effect === "grant") grantAsked(context, ballot);
  if (effect === "withhold") context.store.rulings.set(ballot, false);

  const isHeld = (task: Task): boolean =>
    effect === "hold" && isOfStream(ballot, task) && startsByItself(task);
  const reached = context.store.tasks
    .openIn(ballot.projectId)
    .filter((task) => ballotOf(task.wait) === ballot.id || isHeld(task));
  const event = `You answered ballot ${ballot.id}: ${label}`;
  const opening = `Ballot ${ballot.id}: ${label.replace(/\.?$/, ".")}`;
  if (effect === "branch")
    return [opening, ...reached.map((task) => takeBranch(context, task, option.id, event))]
      .join(" ")
      .trim();
  for (const task of reached)
    moveTask(context, task, (now) => effects[effect](context, now, ballot, option), event);
  const reach = reached.length > 0 ? ` Your answer applies to ${numbered(reached)}.` : "";
  const isTurnedBack = option.id === "reject" && effect !== "withhold";
  return opening + reach + (isTurnedBack ? suggestRule(context, reached, null) : "");
}

function answerYellow(context: HomeContext, ballot: Ballot, option: Option): string {
  const instead = `Chosen instead: ${option.label}. ${option.consequence}`;
  if (option.effect === "refuse") return vetoBallot(context, ballot, instead, option.id, false);
  closeBallot(context, ballot, { state: "final", answer: option.id });
  return `Ballot ${ballot.id} is final.`;
}

/** A new round replaces the ballot, but the operator may approve that with the old diff open. */
function refuseUnreadChange(store: Store, { topic, tasks }: Ballot, shown: string): void {
  if (topic !== "landing" && topic !== "review") return;
  const changed = tasks.find((id) => store.tasks.get(id).build.work?.commit !== shown);
  if (changed === undefined) return;
  throw new Refusal(
    `#${changed} has changed since you opened its diff, so it was not approved.`,
    "Open its changes again, then approve.",
  );
}

export const vote = command({
  cli: {
    name: "vote",
    description: "answer a ballot",
    args: {
      ballot: numberOf("ballot"),
      option: { syntax: "<option>", help: 'its name, as "millwright ballots" shows it' },
    },
    listedBefore: "undo",
  },
  input: z.object({
    ballot: ballotId,
    option: z.string().trim().toLowerCase(),
    /** The snapshot whose diff the operator has read. */
    shown: z.string().optional(),
    reply: freeText.optional(),
  }),
  run(context, project, input) {
    const ballot = openBallot(context, project, input.ballot);
    const option = optionNamed(ballot, input.option);
    if (option.effect === "allow" && input.shown !== undefined)
      refuseUnreadChange(context.store, ballot, input.shown);
    for (const id of ballot.tasks)
      leaveReply(context, context.store.tasks.get(id), option.id, input.reply);
    const answer = ballot.colour === "yellow" ? answerYellow : answerRed;
    return { said: answer(context, ballot, option), taskId: ballot.tasks[0] };
  },
});

export const veto = command({
  cli: {
    name: "veto",
    description: "take back what a yellow ballot let go ahead, even if it has landed",
    args: {
      ballot: numberOf("ballot"),
      reason: {
        syntax: "--reason <text>",
        help: "the builder reworks the change with this",
        isRequired: true,
      },
    },
    listedBefore: "undo",
  },
  needsEngine: true,
  input: z.object({ ballot: ballotId, reason: freeText }),
  run(context, project, input) {
    const ballot = openBallot(context, project, input.ballot);
    if (ballot.colour !== "yellow") {
      const because = `Ballot ${ballot.id} is red, so nothing has gone ahead that could be vetoed.`;
      throw new Refusal(because, "Vote for one of its options.");
    }
    return { said: vetoBallot(context, ballot, input.reason), taskId: ballot.tasks[0] };
  },
});
