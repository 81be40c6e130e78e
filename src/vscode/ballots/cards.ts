// Turns a ballot into the card that the page shows.
import { stateWords } from "../../core/tasks/state-words";
import { type BallotView, isPlain, placeOf, vetoEffect } from "../../engine/api/views/ballots";
import { showTask } from "../../engine/api/views/tasks";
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
  return topic === "change" && (advice.length > 0 || options.every(isPlain)) ? "As built" : null;
}

export function cardOf(project: Project, ballot: BallotView, namesProject: boolean): Card {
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
