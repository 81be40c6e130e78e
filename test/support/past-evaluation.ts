import type { Run } from "../../src/core/evaluation/shape";

/** Each model has a digit for each case, 1 if it solved it, and the cost of an attempt. The first is on the routes. */
export function pastRun(results: Record<string, (string | number | null)[]>): Run {
  const [[first, [digits]]] = Object.entries(results);
  const commits = Array.from(String(digits), (_, at) => String(at).padStart(40, "a"));
  const attempts = Object.entries(results).flatMap(([model, [solved, usd]]) =>
    commits.map((commit, at) => ({
      model,
      roles: null,
      commit,
      key: `${model} ${at}`,
      cost: {
        usd: Number(usd),
        equivalentUsd: 0,
        isEstimate: false,
        unknownSessions: Number(usd === null),
      },
      isSolved: solved[at] === "1",
      isSolvedInFirstRound: solved[at] === "1",
      ending: "landed" as const,
      because: null,
      rounds: 1,
      timeMs: 60_000,
    })),
  );
  return {
    wanted: { commits: commits.length, models: [], roles: null },
    tip: commits[0],
    date: "2026-03-01",
    routes: { small: [first], medium: [first], large: [first] },
    builders: Object.keys(results).map((model) => ({ model, roles: null })),
    reviewers: [],
    cases: commits.map((commit, at) => {
      return {
        commit,
        title: `Case <b>${at}</b>`,
        body: "",
        size: "medium",
        passingTests: 1,
        fault: null,
      };
    }),
    leftOut: [],
    attempts,
    reviews: [],
    notTried: [],
    spotChecks: [],
  };
}
