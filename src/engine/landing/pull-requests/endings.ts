// How a pull request ends: merged by anyone, closed by a person, or withdrawn by Millwright.
import type { Pull } from "../../../core/pull-requests/forge";
import {
  carriesWorkOf,
  isAtForge,
  PULL_REQUEST_GATE,
  pullName,
} from "../../../core/pull-requests/pull-request";
import { cancel, overtake, wake } from "../../../core/tasks/moves";
import type { Task, Tip } from "../../../core/tasks/task";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { contains, deleteBranch, forgetBranch, trunkBeforeRebase } from "../../../git/remote";
import { tipsOf } from "../../../git/repository";
import { fileReverts } from "../../filing/reverts";
import { fetchTip, fetchTrunk, toBranches } from "../../forge/connection";
import { followTrunk } from "../../map/refresh";
import { logTaskEvent, moveTask } from "../../state/transitions";
import { worktreeOf } from "../../work/take-over/programs";
import { noteTrees, recordLanding } from "../landed";
import type { PullPoll } from "./poll";

/** Deletes the branch only if it is still at `tip`, so nobody's later commits are lost. */
async function removeBranch({ context, connection, known }: PullPoll, tip?: string): Promise<void> {
  const { git } = context.repository;
  if (tip)
    await deleteBranch(git, toBranches(connection).remote, { branch: known.branch, commit: tip });
  await forgetBranch(git, known.branch);
}

/** `act` gets the task as it is now. One that still waits on the forge proposes its change anew. */
function end({ context, known }: PullPoll, act: (task: Task) => void = () => {}): void {
  const { tasks, pullRequests } = context.store;
  context.store.transaction(() => {
    pullRequests.end(known.id);
    act(tasks.get(known.taskId));
    const task = tasks.get(known.taskId);
    if (isAtForge(task)) moveTask(context, task, wake);
  });
}

export async function withdraw(poll: PullPoll, pull: Pull | undefined, why: string): Promise<void> {
  poll.remember({ isWithdrawn: true });
  if (pull?.state === "open") {
    await poll.forge.editPull(pull.number, { state: "closed" });
    // If it was merged first, the next poll handles that.
    if ((await poll.forge.pull(pull.number)).state === "merged") return poll.pollAgain();
  }
  if (pull) await poll.comment(pull, "withdrawn", `Millwright has closed this. ${why}`);
  const { isShared, made, pushed } = poll.known;
  await removeBranch(poll, isShared ? undefined : (made ?? pushed)?.commit);
  end(poll, (task) => {
    if (pull) logTaskEvent(poll.context, task, `Closed ${pullName(pull)}. ${why}`);
  });
}

/** Cancels the task, and leaves the branch on the forge. */
export async function followClose(poll: PullPoll, event: string): Promise<void> {
  await removeBranch(poll);
  end(poll, (task) => {
    if (task.state !== "done") moveTask(poll.context, task, cancel, event);
  });
}

/** What the merge leaves unverified. */
function gapsOf({ context, known }: PullPoll, task: Task, pull: Pull, merged: Tip): string[] {
  const isPassed = task.progress.stage === "land" && carriesWorkOf(known, task);
  if (pull.head !== known.handedOver && (!isPassed || pull.head !== known.pushed?.commit)) {
    const vetoes = context.store.ballots.ofTask(task.id).filter(({ state }) => state === "vetoed");
    return [
      `${pull.mergedBy ?? "Somebody"} merged it before it had passed every gate.`,
      ...vetoes.map(({ id }) => `It may not heed your veto of ballot ${id}. If not, undo it.`),
    ];
  }
  if (merged.tree === known.change.tree) return [];
  return ["It was merged onto a trunk that had moved, so the checks did not see that very tree."];
}

function noteGaps({ context, known }: PullPoll, task: Task, notVerified: string[]): void {
  if (notVerified.length === 0) return;
  const { gateResults, projects } = context.store;
  const records = gateResults.ofTask(task.id);
  const round = Math.max(known.round, ...records.map((record) => record.round));
  gateResults.record(task.id, {
    gate: PULL_REQUEST_GATE,
    outcome: known.cleared ? "passed" : "waived",
    summary: known.cleared ?? "It was merged before its guards had passed.",
    round,
    candidate: known.change.commit,
    memoryKey: null,
    notes: { notVerified },
    facts: [],
  });
  // The checks run on trunk before the next builder starts from it.
  projects.update(task.projectId, { verifiedSetup: null });
}

/** A person may have merged its commits one by one, and an undo must take back all of them. */
async function trunkBefore(
  poll: PullPoll,
  pull: Pull,
  merged: string,
): Promise<string | undefined> {
  const { context, connection, known } = poll;
  if (pull.head === known.handedOver) return undefined;
  const head = await fetchTip(context, connection, known.branch, `refs/pull/${pull.number}/head`);
  const base = known.change.base.commit;
  return head && trunkBeforeRebase(context.repository.git, { merged, head: head.commit, base });
}

export async function followMerge(poll: PullPoll, pull: Pull): Promise<ForgeHoldUp | void> {
  const { context, known } = poll;
  const name = pullName(pull);
  if (pull.base !== context.trunk)
    return followClose(poll, `Cancelled, as ${name} was merged into ${pull.base} instead.`);
  const { git } = context.repository;
  const commit = pull.mergeCommit ?? pull.head;
  poll.trunk = await fetchTrunk(context, poll.connection);
  if (!(await contains(git, poll.trunk.commit, commit))) {
    const because = `The forge says that ${name} is merged, but ${context.trunk} does not have it.`;
    return { on: "operator", because, next: `It is done once ${context.trunk} has ${commit}.` };
  }
  poll.remember({ trunkBefore: await trunkBefore(poll, pull, commit) });
  const [merged, before] = await tipsOf(git, [commit, poll.known.trunkBefore ?? `${commit}^`]);
  await removeBranch(poll, pull.head);

  end(poll, (task) => {
    if (task.state === "done") return;
    const isOurs = pull.head === known.handedOver;
    const held = worktreeOf(context, task.id);
    const stranded = held
      ? [`You had taken it over, and your edits in ${held.path} did not land.`]
      : [];
    for (const text of stranded) logTaskEvent(context, task, text);
    noteGaps(poll, task, [...gapsOf(poll, task, pull, merged), ...stranded]);
    noteTrees(context.store, task.id, { treeBefore: before.tree, treeAfter: merged.tree });
    moveTask(context, task, overtake);
    const by = isOurs ? "" : `, merged by ${pull.mergedBy ?? "somebody"}`;
    const event = `Landed on ${context.trunk} as ${commit.slice(0, 7)}, through ${name}${by}.`;
    recordLanding(context, task.id, commit, event);
    context.store.pullRequests.nudge("projectId", task.projectId);
    if (context.store.messages.hasUnheardNote(task.id) && task.progress.stage === "land")
      logTaskEvent(context, task, "Your message came too late for it. Add a task for that.");
    if (!isOurs || task.progress.stage === "land") return;
    const said = context.store.messages.ofTask(task.id).at(-1)?.text;
    const isCancelled = task.state === "cancelled";
    const reason = `You stopped it while the forge was merging it. ${isCancelled ? "" : (said ?? "")}`;
    fileReverts(context, [context.store.tasks.get(task.id)], reason.trim(), !isCancelled);
  });
  await followTrunk(context, poll.trunk.tree);
}
