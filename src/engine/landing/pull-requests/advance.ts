// Polls one pull request. It reads the forge's state first, so it can be interrupted safely.
import {
  type Check,
  type Discussion,
  needsOneCommit,
  type Pull,
} from "../../../core/pull-requests/forge";
import {
  guarded,
  heldForNow,
  type ObservedPull,
  latestReviews,
} from "../../../core/pull-requests/guards";
import {
  isAtForge,
  isPublished,
  mergeMethodOf,
  pullName,
} from "../../../core/pull-requests/pull-request";
import { wake } from "../../../core/tasks/moves";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { commitTree, rebaseChange } from "../../../git/changes";
import { contains } from "../../../git/remote";
import { digest } from "../../../system/fingerprint";
import { returnForMessage } from "../send-back";
import { needsApproval } from "../stack";
import { followClose, followMerge, withdraw } from "./endings";
import { bringUpToDate, followQueue, merge } from "./merging";
import type { PullPoll } from "./poll";
import { announce, describe, openPull, publish, rememberPull } from "./publishing";
import { followPushes } from "./pushes";
import { returnForFailures, returnForRemarks } from "./rounds";

/** Finds conflicts locally: Gitea does not tell one from "still checking", and GitHub lags. */
async function mergeStateOf(poll: PullPoll, { mergeState }: Pull): Promise<Pull["mergeState"]> {
  const { context, known, trunk } = poll;
  if (trunk.commit === known.change.base.commit)
    return mergeState === "conflict" || mergeState === "behind" ? "unknown" : mergeState;
  const { git } = context.repository;
  // What was pushed keeps the change's tree, but a gc may have taken its commit.
  const change = await commitTree(git, known.change, "This task");
  const { conflict } = await rebaseChange(git, change, trunk, "This task on trunk");
  return conflict ? "conflict" : mergeState;
}

function unchangedForMs(poll: PullPoll, checks: Check[]): number {
  const key = digest(checks.map(({ name, state }) => `${name} ${state}`).toSorted());
  const nowMs = poll.context.now();
  if (poll.known.checksSeen?.key !== key) poll.remember({ checksSeen: { key, atMs: nowMs } });
  return nowMs - (poll.known.checksSeen?.atMs ?? nowMs);
}

async function readStatus(
  poll: PullPoll,
  pull: Pull,
  discussion: Discussion,
): Promise<ObservedPull> {
  const { context, known, forge } = poll;
  const checks = await forge.checks(pull.head);
  const reviews = latestReviews(discussion.reviews);
  const writers = await poll.writersAmong(reviews);
  return {
    pull: { ...pull, mergeState: await mergeStateOf(poll, pull) },
    rules: await forge.rules(context.trunk),
    checks,
    requested: discussion.requested,
    reviews: reviews.filter(({ author }) => writers.has(author)),
    ageMs: context.now() - (known.pushed?.atMs ?? 0),
    checksUnchangedMs: unchangedForMs(poll, checks),
  };
}

/** Call it only when the pull request's head is the task's change. */
async function guard(poll: PullPoll, pull: Pull): Promise<ForgeHoldUp | void> {
  const { context, task } = poll;
  const discussion = await poll.forge.discussion(pull.number);
  if (await returnForRemarks(poll, pull, discussion.remarks)) return;
  const status = await readStatus(poll, pull, discussion);
  const isOneCommit = needsOneCommit(mergeMethodOf(poll.known, status.rules));
  if (isOneCommit !== (poll.known.isOneCommit ?? false)) poll.remember({ isOneCommit });
  const isLeftToPeople = await poll.isLeftToPeople();
  const verdict = guarded(status, { ...context.config.land, trunk: context.trunk, isLeftToPeople });
  switch (verdict.kind) {
    case "held":
      return verdict.holdUp;
    case "outdated":
      return bringUpToDate(poll);
    case "failed": {
      const outcome = await returnForFailures(poll, pull, verdict.checks);
      return outcome === "outdated" ? bringUpToDate(poll) : outcome;
    }
    case "clear": {
      const cleared = verdict.examined;
      if (task.progress.stage !== "land")
        return poll.move({ cleared }, wake, "Its pull request has passed its guards.");
      poll.ifUnchanged(() => poll.remember({ cleared }));
      if (needsApproval(context, task)) return poll.move({}, wake);
      if (!isLeftToPeople) return merge(poll, pull, status.rules);
      const because = `It has passed its gates, and ${pullName(pull)} is left for people to merge.`;
      return { on: "people", because, next: `Review and merge it at ${pull.url}` };
    }
  }
}

/** Searches by branch if no number is stored, since the reply to opening it may have been lost. */
async function findPull(poll: PullPoll): Promise<Pull | undefined> {
  const { number, pushed, branch } = poll.known;
  if (number !== null) return poll.forge.pull(number);
  const found = pushed ? await poll.forge.findPull(branch, poll.context.trunk) : undefined;
  if (found) rememberPull(poll, found);
  return found;
}

function reasonToWithdraw({ context, task, known }: PullPoll): string | undefined {
  if (task.state === "cancelled") return "Its task was cancelled.";
  if (task.state === "done" || context.config.land.via === "local")
    return "The project no longer lands through pull requests.";
  // Closing is the one way out of a merge queue that every token has.
  const isRecalled = known.isWithdrawn || (known.queued && task.progress.stage !== "land");
  return isRecalled ? "Its task has gone back to its builder." : undefined;
}

async function advance(poll: PullPoll, found: Pull | undefined): Promise<ForgeHoldUp | void> {
  const { context, task, known, forge } = poll;
  if (found && known.queued && forge.mergeQueue) return followQueue(poll, found, forge.mergeQueue);
  if (returnForMessage(context, task)) return;
  // Commits that only the operator's own trunk has must not be published with it.
  if (!(await contains(context.repository.git, poll.trunk.commit, known.change.base.commit)))
    return bringUpToDate(poll);

  const wasPublished = isPublished(known);
  if (!(await publish(poll))) return;
  // A push has just changed its head, so it is read again.
  const current = found && !wasPublished ? await forge.pull(found.number) : found;
  const pull = current ?? (await openPull(poll));
  await describe(poll, pull);
  await announce(poll, pull);
  if (pull.state !== "open") return poll.pollAgain();
  if (pull.head === poll.known.pushed?.commit) return guard(poll, pull);
  return heldForNow(context.now() - (poll.known.pushed?.atMs ?? 0), context.config.land.ciTimeout, {
    because: `The forge does not show the latest commit in ${pullName(pull)} yet.`,
    overdue: "Look at it on the forge.",
  }).holdUp;
}

/** Gives the reason why its task goes on waiting, if it does. */
export async function pollPull(poll: PullPoll): Promise<ForgeHoldUp | void> {
  const pull = await findPull(poll);
  if (pull?.state === "merged") return followMerge(poll, pull);
  if (pull?.state === "closed" && !poll.known.isWithdrawn)
    return followClose(poll, `Cancelled, as somebody closed ${pullName(pull)}.`);
  if (poll.known.handedOver && !poll.known.queued) poll.remember({ handedOver: null });
  const why = reasonToWithdraw(poll);
  if (why !== undefined) return withdraw(poll, pull, why);
  if (await followPushes(poll, pull)) return;
  const { context, task } = poll;
  if (isAtForge(task) && task.progress.stage !== "work" && !context.project.paused)
    return advance(poll, pull);
}
