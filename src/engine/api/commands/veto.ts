// A veto takes back whatever went ahead on a yellow ballot, landed or not.
import type { Ballot } from "../../../core/decisions/ballot";
import { numbered } from "../../../core/tasks/dispatch";
import { reopen } from "../../../core/tasks/moves";
import { isFinished } from "../../../core/tasks/task";
import { listed } from "../../../core/text";
import { OPERATOR } from "../../../core/workflows/prompt";
import type { Store } from "../../../store/store";
import { wasAsBuilt } from "../../decisions/folders";
import { takeBack } from "../../filing/reverts";
import { suggestRule } from "../../learning/design-rules";
import { restoreNotes } from "../../memory/writing";
import { close } from "../../state/ballots";
import type { HomeContext } from "../../state/context";
import { openProject } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { giveFeedback } from "../../work/prompts/assignment";
import { refuseWhileLanding } from "./command";

/**
 * Of several things that went ahead together, only the operator knows which one was wrong. A vetoed
 * folder is asked about again, since a rework may have no other place for its files.
 */
export function refuse(store: Store, ballot: Ballot): void {
  const isClear = ballot.facts.length === 1 || ballot.facts.some(({ floor }) => floor === "red");
  const isVetoedFolder = ballot.colour === "yellow" && ballot.facts.some(({ folder }) => folder);
  if (isClear && wasAsBuilt(ballot) && !isVetoedFolder) store.rulings.set(ballot, false);
  else store.rulings.forget(ballot);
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
  close(context, ballot, { state: "vetoed", answer, reason });
  refuse(context.store, ballot);

  if (ballot.topic === "notes") {
    const kept = tasks.flatMap((task) => restoreNotes(context, task, reason));
    const rest = kept.length > 0 ? ` These have changed since, and stay: ${listed(kept)}.` : "";
    return `Vetoed ballot ${ballot.id}. The notes are back in the inbox.${rest}`;
  }
  const why = `The operator vetoed this decision: ${ballot.question}\nThe reason: ${reason}`;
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
    landed.length > 0 && takeBack(openProject(context, ballot.projectId), landed, why, true),
    suggestRule(context, tasks, isOwnReason ? reason : null).trim(),
  ]
    .filter(Boolean)
    .join(" ");
}
