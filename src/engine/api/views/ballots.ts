// Open ballots. `BallotView` is public JSON.
import { type Ballot, isOpen, type Option, outcomeWords } from "../../../core/decisions/ballot";
import type { Fact } from "../../../core/decisions/facts";
import { changeQuestion } from "../../../core/decisions/questions";
import { numbered } from "../../../core/tasks/dispatch";
import { isFinished, type TaskState } from "../../../core/tasks/task";
import type { Store } from "../../../store/store";
import type { StoreContext } from "../../state/context";
import { iso } from "../../state/dates";
import { type VetoImpact, vetoImpactOf } from "./veto-impact";

export type BallotView = Pick<Ballot, "id" | "topic" | "stream" | "question" | "advice"> & {
  /** The first of `tasks`. */
  task: number;
  tasks: { id: number; title: string; state: TaskState }[];
  colour: "yellow" | "red";
  /** On a yellow ballot the first is what went ahead, and any other is a veto. */
  options: Omit<Option, "effect">[];
  facts: Pick<Fact, "kind" | "text" | "path" | "line" | "diff">[];
  /** In ISO 8601. `closesAt` ends a yellow ballot's veto window. */
  openedAt: string;
  closesAt: string | null;
  /** The work that a veto would affect. */
  fallout: VetoImpact[];
};

function optionView(option: Option): BallotView["options"][number] {
  const { id, label, consequence, isReversible, isRecommended } = option;
  return { id, label, consequence, isReversible, isRecommended };
}

function viewOf(store: Store, ballot: Ballot): BallotView {
  const { id, topic, stream, question, advice, closesAtMs } = ballot;
  const tasks = ballot.tasks.map((taskId) => store.tasks.get(taskId));
  const isYellow = ballot.colour === "yellow";
  return {
    id,
    task: tasks[0]?.id ?? 0,
    colour: isYellow ? "yellow" : "red",
    question,
    options: ballot.options.map(optionView),
    topic,
    stream,
    tasks: tasks.map((task) => ({ id: task.id, title: task.title, state: task.state })),
    facts: ballot.facts.map(({ kind, text, path, line, diff }) => ({
      kind,
      text,
      path,
      line,
      diff,
    })),
    advice,
    openedAt: iso(ballot.openedAtMs),
    closesAt: closesAtMs === null ? null : iso(closesAtMs),
    fallout: isYellow ? vetoImpactOf(store, ballot.tasks) : [],
  };
}

/** Whether this is the built-in keep or veto option, rather than a design from the architect. */
export function isPlain({ label }: BallotView["options"][number]): boolean {
  return changeQuestion([], "yellow").options.some((plain) => plain.label === label);
}

/** The outcome of a closed ballot. An expired one counts as final before the engine closes it. */
export function outcomeOf(store: Store, id: number): string {
  const ballot = store.ballots.get(id);
  return outcomeWords(ballot.state === "open" ? { ...ballot, state: "final" } : ballot);
}

/** What a veto would do at this moment, in the same words for every front end. */
export function vetoEffect({ tasks, topic }: BallotView): string {
  if (topic === "notes") return "A veto takes them out of memory, and back to the inbox.";
  const landed = tasks.filter(({ state }) => state === "done");
  const open = tasks.filter(({ state }) => !isFinished(state));
  const effects = [
    landed.length > 0 && `reverts ${numbered(landed)} on trunk and queues a rework`,
    open.length > 0 && `sends ${numbered(open)} back to the builder`,
  ];
  return `A veto ${effects.filter(Boolean).join(", and ")}.`;
}

/** Where a fact was found, unless its text says so. */
export function placeOf({ text, path, line }: BallotView["facts"][number]): string {
  if (path === undefined || (line === undefined && text.includes(path))) return "";
  return line === undefined ? path : `${path}:${line}`;
}

export function factText(fact: BallotView["facts"][number]): string {
  return placeOf(fact) ? `${fact.text} (${placeOf(fact)})` : fact.text;
}

/** Sort key, lowest first. Alarms come first, since they may explain the other ballots. */
export function urgencyOf({ topic, colour }: Pick<Ballot, "topic" | "colour">): number {
  if (topic === "alarm") return 0;
  return colour === "red" ? 1 : 2;
}

/** By urgency, then oldest first. */
export function ballotsToAnswer(context: StoreContext, projectId: number): Ballot[] {
  const open = context.store.ballots
    .open(projectId)
    .filter((ballot) => isOpen(ballot, context.now()));
  return open.toSorted((a, b) => urgencyOf(a) - urgencyOf(b));
}

export function openBallots(context: StoreContext, projectId: number): BallotView[] {
  return context.store.read(() =>
    ballotsToAnswer(context, projectId).map((ballot) => viewOf(context.store, ballot)),
  );
}
