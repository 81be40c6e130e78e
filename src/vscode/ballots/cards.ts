// The cards on the ballots page. A closed card stays in place, to show its outcome.
import { NO_REASON } from "../../core/decisions/ballot";
import { stateWords } from "../../core/tasks/state-words";
import { operate } from "../../engine/api/commands/table";
import {
  type BallotView,
  isPlain,
  openBallots,
  outcomeOf,
  placeOf,
  urgencyOf,
  vetoEffect,
} from "../../engine/api/views/ballots";
import { showTask } from "../../engine/api/views/tasks";
import { errorText } from "../panels/panel";
import { allows } from "../queue/actions";
import type { Project } from "../state/project";
import type { Card, Choice, TaskLink } from "./messages";

type Named = BallotView["tasks"][number];

const redStandings: Record<BallotView["topic"], string> = {
  change: "Work waits for your answer",
  escalation: "A builder has stopped to ask",
  review: "Builder and reviewer disagree",
  landing: "Ready to land",
  alarm: "Frozen until you answer",
  phase: "Waits for your choice",
  conclusion: "Decided",
  notes: "Filed",
  access: "Stopped by the sandbox",
};

export function ballotKey(project: Project, id: number): string {
  return `${project.key}/${id}`;
}

function discussionLink({ context, id }: Project, task: number): string {
  return showTask(context, id, task).proceedings.plan === null
    ? "Read More"
    : "Read or Edit the Plan";
}

function linkTo(project: Project, task: Named, because?: string): TaskLink {
  const item = project.view.queue.items.find(({ id }) => id === task.id);
  return {
    id: task.id,
    title: task.title,
    note:
      because === undefined
        ? stateWords(task)
        : `${stateWords(task)}. ${because.replace(/\.$/, "")}`,
    hasChanges: item ? allows({ project, task: item }, "showChanges") : task.state === "done",
    takesMessage: because === undefined && item?.topic === "stopped",
    discussion: item?.choices.length ? discussionLink(project, task.id) : null,
  };
}

export function recommendedFirst({ options }: BallotView): Choice[] {
  return options.toSorted((a, b) => Number(b.isRecommended) - Number(a.isRecommended));
}

/** An architect's labels only name designs, so a yellow ballot's buttons add "Keep" or "Veto". */
function choicesOf(ballot: BallotView): Choice[] {
  if (ballot.colour === "red") return recommendedFirst(ballot);
  return ballot.options.map((option, at) => {
    const verb = at === 0 ? "Keep" : "Veto and switch to";
    return { ...option, label: isPlain(option) ? option.label : `${verb}: ${option.label}` };
  });
}

function factsHeadingOf({ topic, advice, options }: BallotView): string | null {
  if (topic === "phase") return "What is proposed";
  return topic === "change" && (advice.length > 0 || options.every(isPlain))
    ? "What the builder did"
    : null;
}

function cardOf(project: Project, ballot: BallotView, namesProject: boolean): Card {
  const { id, colour, topic, stream, question, advice, closesAt } = ballot;
  const facts = ballot.facts
    .filter(({ diff }) => diff === undefined)
    .map((fact) => ({ text: fact.text, place: placeOf(fact) }));
  const diffs = ballot.facts.flatMap(({ text, diff }) =>
    diff === undefined ? [] : { text: text === question ? "" : text, diff },
  );
  const dependents = ballot.fallout.map((task) => linkTo(project, task, task.because));
  return {
    key: ballotKey(project, id),
    colour,
    origin: [namesProject && project.name, stream, `Ballot ${id}`].filter(Boolean).join(" · "),
    standing: colour === "red" ? redStandings[topic] : "Went ahead",
    question,
    choices: choicesOf(ballot),
    advice,
    tasks: ballot.tasks
      .filter((task) => !dependents.some((later) => later.id === task.id))
      .map((task) => linkTo(project, task)),
    facts: facts.filter(({ text, place }) => text !== question || place !== ""),
    diffs,
    factsHeading: factsHeadingOf(ballot),
    veto:
      closesAt === null
        ? null
        : { closesAtMs: Date.parse(closesAt), effect: vetoEffect(ballot), dependents },
    outcome: null,
    refusal: null,
  };
}

type Entry = { project: Project; ballot: BallotView; card: Card };

/** `shown` and `reply` go with a vote on a red ballot. */
export type Answer = { option: string | null; reason: string; shown?: string; reply?: string };

/** Votes or vetoes, and returns the result's text. A veto includes the chosen option in its reason. */
function cast({ project, ballot }: Entry, answer: Answer): string {
  const { option: optionId, shown, reply } = answer;
  const reason = answer.reason.trim();
  const { context, id } = project;
  const option = ballot.options.find((one) => one.id === optionId);
  const isVeto = ballot.colour === "yellow" && option !== ballot.options[0];
  const instead = option && !isPlain(option) ? option : undefined;
  if (optionId !== null && (!isVeto || (instead && reason === "")))
    return operate(context, id, "vote", { ballot: ballot.id, option: optionId, shown, reply }).said;
  const why = [reason || NO_REASON, instead && `Instead: ${instead.label}. ${instead.consequence}`];
  const veto = { ballot: ballot.id, reason: why.filter(Boolean).join("\n") };
  return operate(context, id, "veto", veto).said;
}

export class OpenCards {
  readonly #entries = new Map<string, Entry>();

  /** Brings every card up to date, and returns them with the most urgent first. */
  update(projects: readonly Project[]): Card[] {
    const open = new Set<string>();
    for (const project of projects) {
      for (const ballot of openBallots(project.context, project.id)) {
        const card = cardOf(project, ballot, projects.length > 1);
        card.refusal = this.#entries.get(card.key)?.card.refusal ?? null;
        this.#entries.set(card.key, { project, ballot, card });
        open.add(card.key);
      }
    }
    for (const [key, { project, ballot, card }] of this.#entries) {
      if (!projects.includes(project)) this.#entries.delete(key);
      else if (!open.has(key))
        card.outcome ??= { text: outcomeOf(project.context.store, ballot.id), isOwn: false };
    }
    return [...this.#entries.values()]
      .toSorted((a, b) => urgencyOf(a.ballot) - urgencyOf(b.ballot))
      .map(({ card }) => card);
  }

  find(key: string): Pick<Entry, "project" | "ballot"> | undefined {
    return this.#entries.get(key);
  }

  /** Throws the engine's refusal if the ballot has closed meanwhile. */
  answer(key: string, answer: Answer): void {
    const entry = this.#entries.get(key);
    if (!entry || entry.card.outcome?.isOwn) return;
    entry.card.outcome = { text: cast(entry, answer), isOwn: true };
    entry.card.refusal = null;
  }

  noteRefusal(key: string, error: unknown): void {
    const entry = this.#entries.get(key);
    if (entry) entry.card.refusal = errorText(error);
  }
}
