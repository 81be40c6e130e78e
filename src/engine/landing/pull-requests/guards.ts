// Reads a pull request's checks, reviews and rules, and acts on the guards' verdict.
import type { Check, Discussion, Pull } from "../../../core/pull-requests/forge";
import { guarded, type Sighting, standingReviews } from "../../../core/pull-requests/guards";
import { wake } from "../../../core/tasks/moves";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { transplant } from "../../../git/changes";
import { digest } from "../../../system/fingerprint";
import type { Look } from "./status";
import { bringUpToDate, merge } from "./merging";
import { returnForFailures, returnForRemarks } from "./rounds";

/** Finds conflicts locally: Gitea does not tell one from "still checking", and GitHub lags. */
async function mergeStateOf(look: Look, { mergeState }: Pull): Promise<Pull["mergeState"]> {
  const { context, known, trunk } = look;
  if (trunk.commit === known.change.base.commit)
    return mergeState === "conflict" || mergeState === "behind" ? "unknown" : mergeState;
  const { conflict } = await transplant(context.repository.git, known.change, trunk, "trial");
  return conflict ? "conflict" : mergeState;
}

function unchangedForMs(look: Look, checks: Check[]): number {
  const key = digest(checks.map(({ name, state }) => `${name} ${state}`).toSorted());
  const nowMs = look.context.now();
  if (look.known.checksSeen?.key !== key) look.remember({ checksSeen: { key, atMs: nowMs } });
  return nowMs - (look.known.checksSeen?.atMs ?? nowMs);
}

async function sight(look: Look, pull: Pull, discussion: Discussion): Promise<Sighting> {
  const { context, known, forge } = look;
  const checks = await forge.checks(pull.head);
  const reviews = standingReviews(discussion.reviews);
  const writers = await look.writersAmong(reviews);
  return {
    pull: { ...pull, mergeState: await mergeStateOf(look, pull) },
    rules: await forge.rules(context.trunk),
    checks,
    requested: discussion.requested,
    reviews: reviews.filter(({ author }) => writers.has(author)),
    ageMs: context.now() - (known.pushed?.atMs ?? 0),
    checksUnchangedMs: unchangedForMs(look, checks),
  };
}

/** Call it only when the pull request's head is the task's change. */
export async function guard(look: Look, pull: Pull): Promise<ForgeHoldUp | void> {
  const { context, task } = look;
  const discussion = await look.forge.discussion(pull.number);
  if (await returnForRemarks(look, pull, discussion.remarks)) return;
  const sighting = await sight(look, pull, discussion);
  const verdict = guarded(sighting, { ...context.config.land, trunk: context.trunk });
  switch (verdict.kind) {
    case "held":
      return verdict.holdUp;
    case "outdated":
      return bringUpToDate(look);
    case "failed": {
      const outcome = await returnForFailures(look, pull, verdict.checks);
      return outcome === "outdated" ? bringUpToDate(look) : outcome;
    }
    case "clear": {
      const cleared = verdict.examined;
      if (task.progress.stage !== "land")
        return look.move({ cleared }, wake, "Its pull request has passed its guards.");
      look.ifUnchanged(() => look.remember({ cleared }));
      return merge(look, pull, sighting.rules);
    }
  }
}
