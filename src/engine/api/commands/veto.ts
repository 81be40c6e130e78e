// Taking work back: a veto of what went ahead on a yellow ballot, and an undo of a landed task.
import * as z from "zod";
import type { Ballot } from "../../../core/decisions/ballot";
import { numbered } from "../../../core/tasks/dispatch";
import { carrierOf } from "../../../core/tasks/fate";
import { reopen } from "../../../core/tasks/moves";
import { isFinished, type Task } from "../../../core/tasks/task";
import { listed } from "../../../core/text";
import { OPERATOR } from "../../../core/workflows/prompt";
import type { Store } from "../../../store/store";
import { wasAsBuilt } from "../../decisions/standing";
import { fileReverts } from "../../filing/reverts";
import { suggestRule } from "../../learning/design-rules";
import { restoreNotes } from "../../memory/writing";
import { closeBallot } from "../../state/ballots";
import type { HomeContext } from "../../state/context";
import { openProject } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { giveFeedback } from "../../work/prompts/assignment";
import { freeText, refuseWhileLanding, taskCommand, taskId } from "./command";

/**
 * Stores a refusal as a ruling for later ballots. Not if the ballot had several facts, as we cannot
 * tell which was wrong, nor for a vetoed folder, which a rework may have to use again.
 */
export function refuse(store: Store, ballot: Ballot): void {
  const isClear = ballot.facts.length === 1 || ballot.facts.some(({ floor }) => floor === "red");
  const isVetoedFolder = ballot.colour === "yellow" && ballot.facts.some(({ folder }) => folder);
  if (isClear && wasAsBuilt(ballot) && !isVetoedFolder) store.rulings.set(ballot, false);
  else store.rulings.forget(ballot);
}

/** A change that was brought back is on trunk as a revert's commit, so that is the one to revert. */
function takeBack(
  context: HomeContext,
  projectId: number,
  landed: Task[],
  reason: string,
  rework: boolean,
): string {
  const { tasks } = context.store;
  const carriers = landed.map(({ id }) => tasks.get(carrierOf(id, tasks)));
  const notes = landed.flatMap(({ id }, at) => {
    const carrier = carriers[at]?.id;
    return carrier === id
      ? []
      : `#${carrier} brought #${id} back${rework ? ", which is not built again" : ""}.`;
  });
  return [...notes, fileReverts(openProject(context, projectId), carriers, reason, rework)].join(
    " ",
  );
}

export function vetoBallot(
  context: HomeContext,
  ballot: Ballot,
  reason: string,
  answer = "reject",
  isOwnReason = true,
): string {
  const tasks = ballot.tasks.map((id) => context.store.tasks.get(id));
  for (const task of tasks) refuseWhileLanding(context.store.projects.get(ballot.projectId), task);
  closeBallot(context, ballot, { state: "vetoed", answer, reason });
  refuse(context.store, ballot);

  if (ballot.topic === "notes") {
    const kept = tasks.flatMap((task) => restoreNotes(context, task, reason));
    const rest = kept.length > 0 ? ` These have changed since, and stay: ${listed(kept)}.` : "";
    return `Vetoed ballot ${ballot.id}. The notes are back in the inbox.${rest}`;
  }
  const why = `This decision was vetoed: ${ballot.question}\nThe reason: ${reason}`;
  const unlanded = tasks.filter(({ state }) => !isFinished(state));
  for (const task of unlanded) {
    giveFeedback(context.store, task, OPERATOR, why);
    moveTask(context, task, reopen, `You vetoed ballot ${ballot.id}: ${reason}`);
  }
  const landed = tasks.filter(
    ({ id, commit }) => commit !== null && !context.store.tasks.undoing(id),
  );
  return [
    `Vetoed ballot ${ballot.id}.`,
    unlanded.length > 0 && `${numbered(unlanded)} goes back to its builder with your reason.`,
    landed.length > 0 && takeBack(context, ballot.projectId, landed, why, true),
    suggestRule(context, tasks, isOwnReason ? reason : null).trim(),
  ]
    .filter(Boolean)
    .join(" ");
}

export const undo = taskCommand({
  input: z.object({ id: taskId, reason: freeText, rework: z.boolean().default(true) }),
  isAvailable: ({ commit }) => commit !== null,
  otherwise: { cannot: "be undone", next: "Only a task that has landed can. Cancel it instead." },
  run(context, task, { reason, rework }) {
    for (const ballot of context.store.ballots.ofTask(task.id)) {
      if (ballot.state !== "open" || ballot.colour !== "yellow" || ballot.tasks.length > 1)
        continue;
      closeBallot(context, ballot, { state: "vetoed", answer: "reject", reason });
      context.store.rulings.forget(ballot);
    }
    return (
      takeBack(context, task.projectId, [task], reason, rework) +
      suggestRule(context, [task], reason)
    );
  },
});
