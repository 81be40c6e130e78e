// An evaluation's figures, from its attempts and reviews.
import { costPer, sumOfCosts, wholeUsd } from "../capacity/cost";
import { nameOf } from "../paths";
import { type Rate, rateAmong } from "../rates";
import { ratio } from "../report/figures";
import type { Attempt, BuilderFigures, Entrant, ReviewerFigures, Run } from "./shape";

export function entrantName({ model, roles }: Entrant): string {
  return roles === null ? model : `${model} with ${nameOf(roles.replaceAll("\\", "/"))}`;
}

export function resultsOf<T extends Entrant>({ model, roles }: Entrant, results: T[]): T[] {
  return results.filter((one) => one.model === model && one.roles === roles);
}

export function wronglyLanded(attempts: Attempt[]): Rate {
  const landed = attempts.filter(({ ending }) => ending === "landed");
  return rateAmong(landed, ({ isSolved }) => !isSolved);
}

export function builderFigures(run: Run, builder: Entrant): BuilderFigures {
  const attempts = resultsOf(builder, run.attempts);
  const solved = rateAmong(attempts, ({ isSolved }) => isSolved);
  const cost = sumOfCosts(attempts.map((one) => one.cost));
  const mean = (field: "rounds" | "timeMs"): number | null =>
    ratio(
      attempts.reduce((sum, one) => sum + one[field], 0),
      attempts.length,
    );
  return {
    ...builder,
    tried: solved.of,
    solved: solved.count,
    costUsd: wholeUsd(cost),
    cost,
    costPerSolved: costPer(cost, solved.count),
    meanRounds: mean("rounds"),
    meanTimeMs: mean("timeMs"),
    rates: {
      solved,
      solvedInFirstRound: rateAmong(attempts, (one) => one.isSolvedInFirstRound),
      landed: rateAmong(attempts, ({ ending }) => ending === "landed"),
      wronglyLanded: wronglyLanded(attempts),
    },
  };
}

export function reviewerFigures(run: Run, reviewer: Entrant): ReviewerFigures {
  const reviews = resultsOf(reviewer, run.reviews);
  const caught = rateAmong(
    reviews.filter(({ isFaulty }) => isFaulty),
    ({ isCaught }) => isCaught,
  );
  const blocked = rateAmong(
    reviews.filter(({ isFaulty }) => !isFaulty),
    ({ isBlocked }) => isBlocked,
  );
  return {
    ...reviewer,
    faulty: caught.of,
    caught: caught.count,
    sound: blocked.of,
    wronglyBlocked: blocked.count,
    cost: sumOfCosts(reviews.map(({ cost }) => cost)),
    rates: { caught, wronglyBlocked: blocked },
  };
}
