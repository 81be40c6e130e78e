// Taking work back: a veto on a yellow ballot, and undo for any task that has landed.
import * as z from "zod";
import type { Ballot } from "../../core/ballot";
import { numbered } from "../../core/dispatch";
import { reopen } from "../../core/moves";
import { OPERATOR, sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/task";
import { clip, listed } from "../../core/text";
import { isSeeded } from "../../core/workflow";
import { close } from "../decisions/ledger";
import type { Line } from "../line";
import { restoreNotes } from "../memory/writing";
import { giveFeedback } from "../phases/assignment";
import { openSite, type Site } from "../site";
import { logEvent, moveTask } from "../transitions";
import { refuseWhileLanding, taskCommand, taskId, words } from "./command";
import { fileTask } from "./filing";
import { suggestRule } from "./suggestions";

/** Taking a change back removes its tests and what it exported, by design. */
const A_REVERT_MAY = ["tests:*", "interface:*", "facade:*"];

const titled = (verb: string, { id, title }: Task): string => clip(`${verb} #${id}: ${title}`, 300);

function fileRevert(site: Site, task: Task, reason: string, after: number[]): Task {
  const commit = task.commit ?? "";
  const summary = `This reverts commit ${commit}.\n\n${reason}`;
  return fileTask(site, {
    title: titled("Revert", task),
    body: summary,
    workflow: "revert",
    allow: A_REVERT_MAY,
    priority: site.store.tasks.frontPriority(),
    undoes: task.id,
    seed: { summary, revert: commit, since: site.store.pullRequests.latest(task.id)?.trunkBefore },
    after,
  });
}

function fileRework(site: Site, task: Task, reason: string, after: number): Task {
  const { priority, stream, budgetUsd } = task;
  // An item's workflow would start the whole run again.
  const workflow = task.parent === null ? task.workflow : "feature";
  const contract = site.store.tasks.contract(task.id);
  const history = `A first version landed as ${task.commit}, and the operator took it back. Build it again, heeding why:`;
  const body = sections(contract.body, history, reason);
  const title = titled("Rework", task);
  return fileTask(site, {
    ...contract,
    title,
    body,
    workflow,
    priority,
    stream,
    budgetUsd,
    generation: task.generation,
    standsFor: task.id,
    after: [after],
  });
}

/** What has not begun must not build on work that is on its way out. */
function holdDependents({ store }: Site, task: Task, until: Task): void {
  const waiting = store.tasks.dependents(task.id).filter(({ progress }) => progress.rounds === 0);
  for (const { id } of waiting) {
    const after = store.tasks.dependencies(id).map((dependency) => dependency.id);
    store.tasks.setDependencies(id, [...after, until.id]);
  }
}

function refuseSecondRevert({ store }: Line, { id }: Task): void {
  const revert = store.tasks.revertOf(id);
  if (revert?.state === "cancelled") {
    const because = `#${id} has a revert, #${revert.id}, which was cancelled.`;
    throw new Refusal(because, `Take it up again with "millwright retry ${revert.id}".`);
  }
  if (!revert) return;
  const next = `Follow it with "millwright show ${revert.id}".`;
  throw new Refusal(`#${id} is already undone by #${revert.id}.`, next);
}

/** Reverts the latest first, and reworks once all are reverted. Says what it has filed. */
export function takeBack(site: Site, landed: Task[], reason: string, rework: boolean): string {
  for (const task of landed) refuseSecondRevert(site, task);
  const reverts: Task[] = [];
  for (const task of landed.toSorted((a, b) => b.changedAtMs - a.changedAtMs || b.id - a.id))
    reverts.push(
      fileRevert(
        site,
        task,
        reason,
        reverts.slice(-1).map(({ id }) => id),
      ),
    );
  const last = reverts.at(-1);
  if (!last) return "";
  const reworks = landed.flatMap((task) => {
    const workflow = site.staff.workflows.get(task.workflow);
    const again =
      rework && workflow && !isSeeded(workflow) ? [fileRework(site, task, reason, last.id)] : [];
    holdDependents(site, task, again[0] ?? last);
    restoreNotes(site, task, reason);
    logEvent(site, { projectId: task.projectId, taskId: task.id }, `You took it back: ${reason}`);
    return again;
  });
  const then = reworks.length > 0 ? ` Then ${numbered(reworks)} builds it again.` : "";
  const flows = site.store.suggestions
    .keptFlows(site.project.id)
    .filter((flow) => landed.some(({ id }) => id === flow.taskId))
    .map(({ text }) => ` The kept flow "${text}" no longer runs.`);
  return `${numbered(reverts)} reverts ${numbered(landed)} through the merge queue.${then}${flows.join("")}`;
}

/** Of several things that went ahead together, only the operator knows which one was wrong. */
export function refuse(line: Line, ballot: Ballot): void {
  const isClear = ballot.facts.length === 1 || ballot.facts.some(({ floor }) => floor === "red");
  const wasAsBuilt = ballot.options.some(({ effect }) => effect === "allow");
  if (isClear && wasAsBuilt) line.store.rulings.set(ballot, false);
  else line.store.rulings.forget(ballot);
}

export function vetoBallot(
  line: Line,
  ballot: Ballot,
  reason: string,
  answer = "reject",
  isOwnReason = true,
): string {
  const tasks = ballot.tasks.map((id) => line.store.tasks.get(id));
  for (const task of tasks) refuseWhileLanding(line.store.projects.get(ballot.projectId), task);
  close(line, ballot, { state: "vetoed", answer, reason });
  refuse(line, ballot);

  if (ballot.topic === "notes") {
    const kept = tasks.flatMap((task) => restoreNotes(line, task, reason));
    const rest = kept.length > 0 ? ` These have changed since, and stay: ${listed(kept)}.` : "";
    return `Vetoed ballot ${ballot.id}. The notes are back in the inbox.${rest}`;
  }
  const why = `The operator vetoed this decision: ${ballot.question}\nThe reason: ${reason}`;
  const unlanded = tasks.filter(({ state }) => state !== "done" && state !== "cancelled");
  for (const task of unlanded) {
    giveFeedback(line, task, OPERATOR, why);
    moveTask(line, task, reopen, `You vetoed ballot ${ballot.id}: ${reason}`);
  }
  const landed = tasks.filter(({ id, commit }) => commit !== null && !line.store.tasks.undoing(id));
  return [
    `Vetoed ballot ${ballot.id}.`,
    unlanded.length > 0 && `${numbered(unlanded)} goes back to its builder with your reason.`,
    landed.length > 0 && takeBack(openSite(line, ballot.projectId), landed, why, true),
    suggestRule(line, tasks, isOwnReason ? reason : null).trim(),
  ]
    .filter(Boolean)
    .join(" ");
}

export const undo = taskCommand({
  input: z.object({ id: taskId, reason: words, rework: z.boolean().default(true) }),
  isAvailable: ({ commit }) => commit !== null,
  otherwise: { cannot: "be undone", next: "Only a task that has landed can. Cancel it instead." },
  run(line, task, { reason, rework }) {
    for (const ballot of line.store.ballots.ofTask(task.id)) {
      if (ballot.state !== "open" || ballot.colour !== "yellow" || ballot.tasks.length > 1)
        continue;
      close(line, ballot, { state: "vetoed", answer: "reject", reason });
      line.store.rulings.forget(ballot);
    }
    return (
      takeBack(openSite(line, task.projectId), [task], reason, rework) +
      suggestRule(line, [task], reason)
    );
  },
});
