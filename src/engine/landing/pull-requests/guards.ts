// Reads a pull request's checks, reviews and rules, and acts on the guards' verdict.
import type { Check, Discussion, Pull } from "../../../core/pull-requests/forge";
import { guarded, type Sighting, standingReviews } from "../../../core/pull-requests/guards";
import { wake } from "../../../core/tasks/moves";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { transplant } from "../../../git/changes";
import { digest } from "../../../system/fingerprint";
import type { PullPoll } from "./poll";
import { bringUpToDate, merge } from "./merging";
import { returnForFailures, returnForRemarks } from "./rounds";

/** Finds conflicts locally: Gitea does not tell one from "still checking", and GitHub lags. */
async function mergeStateOf(poll: PullPoll, { mergeState }: Pull): Promise<Pull["mergeState"]> {
  const { context, known, trunk } = poll;
  if (trunk.commit === known.change.base.commit)
    return mergeState === "conflict" || mergeState === "behind" ? "unknown" : mergeState;
  const { conflict } = await transplant(context.repository.git, known.change, trunk, "trial");
  return conflict ? "conflict" : mergeState;
}

function unchangedForMs(poll: PullPoll, checks: Check[]): number {
  const key = digest(checks.map(({ name, state }) => `${name} ${state}`).toSorted());
  const nowMs = poll.context.now();
  if (poll.known.checksSeen?.key !== key) poll.remember({ checksSeen: { key, atMs: nowMs } });
  return nowMs - (poll.known.checksSeen?.atMs ?? nowMs);
}

async function readStatus(poll: PullPoll, pull: Pull, discussion: Discussion): Promise<Sighting> {
  const { context, known, forge } = poll;
  const checks = await forge.checks(pull.head);
  const reviews = standingReviews(discussion.reviews);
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
export async function guard(poll: PullPoll, pull: Pull): Promise<ForgeHoldUp | void> {
  const { context, task } = poll;
  const discussion = await poll.forge.discussion(pull.number);
  if (await returnForRemarks(poll, pull, discussion.remarks)) return;
  const status = await readStatus(poll, pull, discussion);
  const verdict = guarded(status, { ...context.config.land, trunk: context.trunk });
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
      return merge(poll, pull, status.rules);
    }
  }
}
