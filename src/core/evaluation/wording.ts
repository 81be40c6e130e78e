// An evaluation in words, the same in the terminal and on its page.
import { costText } from "../capacity/cost";
import type { OwnRoute } from "../capacity/own-routes";
import { grouped } from "../grouping";
import { rateLines } from "../rates";
import { briefCost, type Table, timeText } from "../report/wording";
import { plural } from "../text";
import { entrantName } from "./figures";
import type { Attempt, Evaluation, Run } from "./shape";

export const CAUTION =
  "In brackets are 95% intervals. A public repository's history may be in a model's training, which flatters it.";

/** The figure that says whether to leave it alone. */
export function headline({ wronglyLanded, attempts }: Evaluation): string {
  const { count, of } = wronglyLanded;
  if (attempts.length === 0) return "No attempt has ended yet.";
  if (of === 0) return "No change would have landed by itself.";
  return `${count} of ${plural(of, "change")} would have landed wrong ${rateLines(wronglyLanded)[1]}.`;
}

export function subheading({ cases, date, cost }: Evaluation): string {
  return `${plural(cases.length, "case")} · ${date} · ${costText(cost)} in all`;
}

/** Where an evaluation that is not done stands. */
export function progressWords({ state, activity }: Evaluation): string {
  if (state === "running") return `${activity || "Starting"}…`;
  const warning = state === "interrupted" ? "Its sessions may still be running." : "";
  return ["It is not finished.", warning, activity].filter(Boolean).join(" ");
}

export function routeWords({ size, models }: OwnRoute): string {
  return `${size} tasks go to ${models.join(", then ")}`;
}

export function attemptWords({ isSolved, ending }: Attempt): string {
  if (ending === "landed") return isSolved ? "Solved" : "Wrong, would land";
  return `${isSolved ? "Solved" : "Not solved"}, ${ending === "asked" ? "asked you" : "did not land"}`;
}

/** The commonest reason first. */
export function leftOutLines(leftOut: Run["leftOut"]): string[] {
  return [...grouped(leftOut, ({ because }) => because)]
    .toSorted(([, a], [, b]) => b.length - a.length)
    .map(([because, own]) => `${plural(own.length, "commit")}: ${because}`);
}

export function notTriedLines({ notTried }: Evaluation): string[] {
  return notTried.map((one) => `${entrantName(one)} on ${one.commit.slice(0, 7)}: ${one.because}`);
}

export function tablesOf({ builders, reviewers }: Evaluation): Table[] {
  const ofBuilders: Table = {
    kind: "rates",
    title: "Builders",
    note: "Solved is by the commit's own tests, which the builder never saw. Time and cost take in the gates and reviews.",
    columns: [
      "Model",
      "Solved",
      "First round",
      "Would land",
      "Landed wrong",
      "Rounds",
      "Time",
      "Per solved",
    ],
    rows: builders.map(({ rates, ...one }) => [
      [entrantName(one)],
      ...[rates.solved, rates.solvedInFirstRound, rates.landed, rates.wronglyLanded].map(rateLines),
      [one.meanRounds?.toFixed(1) ?? "–"],
      [timeText(one.meanTimeMs)],
      briefCost(one.costPerSolved),
    ]),
  };
  const ofReviewers: Table = {
    kind: "rates",
    title: "Reviewers",
    note: "Each got the real commits, and the same with one fault that the visible tests miss.",
    columns: ["Model", "Faults caught", "Sound blocked", "Cost"],
    rows: reviewers.map((one) => [
      [entrantName(one)],
      rateLines(one.rates.caught),
      rateLines(one.rates.wronglyBlocked),
      briefCost(one.cost),
    ]),
  };
  return [ofBuilders, ofReviewers];
}
