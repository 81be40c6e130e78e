// The three guards of a pull request: CI has finished, no reviewer is pending, and it merges cleanly.
import picomatch from "picomatch";
import type { ForgeHoldUp } from "../tasks/wait";
import { listed, plural } from "../text";
import { spanText } from "../time";
import type { BranchRules, Check, Pull, Review } from "./forge";

/** A slow workflow may not have shown up yet when a fast one has already passed. */
const CI_SETTLES_MS = 60_000;

export type ObservedPull = {
  pull: Pull;
  rules: BranchRules;
  checks: Check[];
  requested: string[];
  /** Each writer's latest verdict. */
  reviews: Review[];
  /** Since the head was pushed, and since the checks last looked any different. */
  ageMs: number;
  checksUnchangedMs: number;
};

export type GuardRules = {
  trunk: string;
  ci: "none" | string[];
  ciTimeout: number;
  /** Then its reviews and the branch's rules are theirs to wait for, after Millwright's own review. */
  isLeftToPeople?: boolean;
};

export type Guarded =
  | { kind: "clear"; examined: string }
  | { kind: "failed"; checks: Check[] }
  | { kind: "outdated" }
  | Held;

type Held = { kind: "held"; holdUp: ForgeHoldUp };

const names = (checks: Check[]): string => listed(checks.map(({ name }) => name));

const held = (on: ForgeHoldUp["on"], because: string, next: string): Held => ({
  kind: "held",
  holdUp: { on, because, next },
});

/** A wait that passes by itself, and goes to the operator if it takes too long. */
export function heldForNow(
  ageMs: number,
  ciTimeout: number,
  words: { because: string; overdue: string },
): Held {
  if (ageMs <= ciTimeout) return held("forge", words.because, "It goes on by itself.");
  return held(
    "operator",
    `${words.because} It has been over ${spanText(ciTimeout)}.`,
    words.overdue,
  );
}

function ciGuard(observed: ObservedPull, { ci, ciTimeout }: GuardRules): Guarded | undefined {
  const { checks, rules, ageMs, checksUnchangedMs } = observed;
  const being = (state: Check["state"]): Check[] => checks.filter((one) => one.state === state);
  const waiting = (because: string, overdue: string): Guarded =>
    heldForNow(ageMs, ciTimeout, { because, overdue });
  const look = "Look at its checks on the forge. It goes on once they pass.";

  // Wait for all checks so that one round can fix every failure, unless the rest never finish.
  const isRunning = being("pending").length > 0;
  if (being("failed").length > 0 && (!isRunning || ageMs > ciTimeout))
    return { kind: "failed", checks: being("failed") };
  if (isRunning) return waiting(`CI is running: ${names(being("pending"))}.`, look);
  if (being("stopped").length > 0) {
    const because = `CI stopped with no verdict: ${names(being("stopped"))}.`;
    return held("operator", because, "Run it again, or approve it, on the forge.");
  }
  const expected = [...new Set([...(ci === "none" ? [] : ci), ...rules.checks])];
  const isReported = (wanted: string): boolean =>
    checks.some(({ name }) => name === wanted || picomatch.isMatch(name, wanted, { bash: true }));
  const missing = expected.filter((wanted) => wanted !== "" && !isReported(wanted));
  if (missing.length > 0) {
    const overdue = 'Start it on the forge, or correct "land.ci" in the config.';
    return waiting(`CI has not reported: ${listed(missing)}.`, overdue);
  }
  if (ci === "none") return undefined;
  if (checks.length === 0) {
    const overdue = 'Start CI on the forge. If the repository has none, set "land.ci: none".';
    return waiting("CI has not reported anything yet.", overdue);
  }
  if (ci.length > 0 || checksUnchangedMs >= CI_SETTLES_MS) return undefined;
  return waiting("CI has passed so far, and late checks get a minute to show up.", look);
}

function reviewGuard({ requested, reviews, rules }: ObservedPull): Guarded | undefined {
  const saying = (verdict: Review["verdict"]): string[] =>
    reviews.flatMap((review) => (review.verdict === verdict ? review.author : []));
  const goesOn = "It goes on by itself once they have answered.";
  if (requested.length > 0)
    return held("people", `A review is awaited from ${listed(requested)}.`, goesOn);
  if (saying("changes").length > 0) {
    const next = "It goes on once they approve, or the review is dismissed.";
    return held("people", `Changes were asked for by ${listed(saying("changes"))}.`, next);
  }
  const lacking = rules.approvals - saying("approved").length;
  if (lacking <= 0) return undefined;
  const because = `The branch's rules ask for ${plural(lacking, "more approval")}.`;
  return held("operator", because, "Ask a colleague to review it.");
}

function mergeGuard(
  { pull, ageMs }: ObservedPull,
  { ciTimeout, isLeftToPeople }: GuardRules,
): Guarded | undefined {
  // One that is behind is brought up to date when its turn to merge comes.
  if (pull.mergeState === "clean" || pull.mergeState === "behind") return undefined;
  if (pull.mergeState === "blocked") {
    if (isLeftToPeople) return undefined;
    const next = "Its page says which, such as an approval or an open conversation.";
    return held("operator", "A rule of the branch blocks it.", next);
  }
  const because = "The forge has not yet found that it can be merged.";
  return heldForNow(ageMs, ciTimeout, { because, overdue: "Look at it on the forge." });
}

export function guarded(observed: ObservedPull, rules: GuardRules): Guarded {
  const { pull, checks } = observed;
  if (pull.base !== rules.trunk) {
    const next = `Point it at ${rules.trunk} again, or merge or close it yourself.`;
    return held("operator", `Somebody has pointed it at ${pull.base}.`, next);
  }
  // CI does not run on a pull request that conflicts.
  if (pull.mergeState === "conflict") return { kind: "outdated" };
  if (pull.isDraft)
    return held("people", "Somebody has made it a draft.", "Mark it as ready for review.");
  const ci = checks.length > 0 ? `CI (${names(checks)})` : "no CI";
  const reviewers = rules.isLeftToPeople ? "" : ", its reviewers";
  const examined = `${ci}${reviewers} and its merge state at ${pull.head.slice(0, 7)}`;
  return (
    ciGuard(observed, rules) ??
    (rules.isLeftToPeople ? undefined : reviewGuard(observed)) ??
    mergeGuard(observed, rules) ?? { kind: "clear", examined }
  );
}

/** Each author's latest review. */
export function latestReviews(reviews: readonly Review[]): Review[] {
  return [...new Map(reviews.map((review) => [review.author, review])).values()];
}
