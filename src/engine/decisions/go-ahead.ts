// Green and yellow decisions, which are recorded while the work goes on. Call these inside a move.
import type { Ballot, Question } from "../../core/decisions/ballot";
import { keyOf } from "../../core/decisions/facts";
import { changeQuestion, sentence } from "../../core/decisions/questions";
import { union } from "../../core/decisions/roll-up";
import type { Task } from "../../core/tasks/task";
import { addBallot, revise } from "../state/ballots";
import type { StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { logTaskEvent } from "../state/transitions";
import type { Standing } from "./standing";

const isOpenYellow = ({ colour, state }: Ballot): boolean =>
  colour === "yellow" && state === "open";

/** Later facts are added to a task's own yellow, and its window starts again. */
function yellowFor(
  context: Pick<ProjectContext, "config" | "now" | "store">,
  task: Task,
  question: Question,
  sameAs?: Ballot,
): Ballot {
  const closesAtMs = context.now() + context.config.ballots.vetoWindow;
  // Never a shared ballot, whose veto would revert other tasks for this one's decision.
  const isOwn = (ballot: Ballot): boolean => isOpenYellow(ballot) && ballot.tasks.length === 1;
  const open = sameAs ?? context.store.ballots.ofTask(task.id).find(isOwn);
  if (!open) return addBallot(context, task, question, { tasks: [task.id], closesAtMs });
  const changes = {
    question: sameAs ? open.question : sentence(`${open.question} Also: ${question.question}`),
    facts: union(open.facts, question.facts),
    isLasting: open.isLasting || question.isLasting,
  };
  return revise(context.store, open, { ...changes, closesAtMs }, task.id);
}

export function goAhead(
  context: Pick<ProjectContext, "config" | "now" | "store">,
  task: Task,
  question: Question,
  sameAs?: Ballot,
): void {
  const ballot =
    question.colour === "green"
      ? addBallot(context, task, question, { tasks: [task.id] })
      : yellowFor(context, task, question, sameAs);
  const isAsBuilt = question.options[0]?.effect !== "instruct";
  if (isAsBuilt) context.store.rulings.set({ ...ballot, facts: question.facts }, true);
  const how =
    ballot.colour === "green"
      ? "Logged as green"
      : `Went ahead, with a veto open (ballot ${ballot.id})`;
  logTaskEvent(context, task, `${how}: ${question.question}`);
}

/** Joins the open ballots that the task relies on, so a veto reverts it too. Closed ones are logged. */
export function noteFollowed(context: StoreContext, task: Task, ruled: Standing["ruled"]): void {
  const { ballots } = context.store;
  const own = new Set(ballots.ofTask(task.id).flatMap(({ facts }) => facts.map(keyOf)));
  const followed = ruled.filter(({ fact }) => !own.has(keyOf(fact)));
  for (const id of new Set(followed.map(({ ballotId }) => ballotId))) {
    const earlier = ballots.get(id);
    const facts = followed.flatMap(({ fact, ballotId }) => (ballotId === id ? fact : []));
    const question = sentence(`It follows decision ${id}. ${earlier.question}`);
    if (isOpenYellow(earlier)) revise(context.store, earlier, {}, task.id);
    else
      addBallot(
        context,
        task,
        { ...changeQuestion(facts, "green"), question },
        { tasks: [task.id] },
      );
  }
}
