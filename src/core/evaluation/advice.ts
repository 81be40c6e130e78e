// Whether an evaluation separates two builders, and which routes follow. Builders are compared case by case.
import { sumOfCosts, wholeUsd } from "../capacity/cost";
import type { OwnRoute } from "../capacity/own-routes";
import { type Size, sizes } from "../capacity/sizing";
import { chanceOfSplit, rateOf } from "../rates";
import { plural } from "../text";
import { entrantName, resultsOf } from "./figures";
import { type Advice, type Attempt, type Entrant, MAX_CASES, type Run } from "./shape";

const MAX_CHANCE = 0.05;
/** A builder is as good as another if it surely loses under this share of the cases to it. */
const MARGIN = 0.1;
/** What a cheaper builder may cost, as a share of the other's. */
const CHEAPER_BELOW = 2 / 3;

/** `wins` and `losses` are the challenger's: the cases that only one of the two solved. */
type Tally = {
  cases: number;
  wins: number;
  losses: number;
  both: number;
  costShare: number | null;
};
type Verdict = "better" | "cheaper" | "worse" | "dearer" | "alike";
/** `share` is how many of the evaluation's cases are of the kind that it counts. */
type Match = Tally & { share: number; holder: Entrant; challenger: Entrant; rivals: number };

function tallyOf(attempts: Attempt[], holder: Entrant, challenger: Entrant): Tally {
  const held = resultsOf(holder, attempts);
  const pairs = resultsOf(challenger, attempts).flatMap((own) =>
    held.filter(({ commit }) => commit === own.commit).map((other) => ({ own, other })),
  );
  const count = (byOwn: boolean, byOther: boolean): number =>
    pairs.filter(({ own, other }) => own.isSolved === byOwn && other.isSolved === byOther).length;
  const usdOf = (side: "own" | "other"): number | null =>
    wholeUsd(sumOfCosts(pairs.map((pair) => pair[side].cost)));
  const [ownUsd, otherUsd] = [usdOf("own"), usdOf("other")];
  return {
    cases: pairs.length,
    wins: count(true, false),
    losses: count(false, true),
    both: count(true, true),
    costShare: ownUsd === null || !otherUsd ? null : ownUsd / otherUsd,
  };
}

/** With several `rivals`, each must clear a higher bar, or one of them would win by luck. */
function verdictOn({ cases, wins, losses, both, costShare, rivals }: Match): Verdict | undefined {
  if (chanceOfSplit(wins, losses) < MAX_CHANCE / rivals) return wins > losses ? "better" : "worse";
  const isRare = (count: number): boolean => both > 0 && rateOf(count, cases).high <= MARGIN;
  if (costShare !== null && costShare <= CHEAPER_BELOW && isRare(losses)) return "cheaper";
  if (costShare !== null && 1 / costShare <= CHEAPER_BELOW && isRare(wins)) return "dearer";
  return isRare(wins) && isRare(losses) ? "alike" : undefined;
}

/** If further cases split as these have. */
function moreCasesFor(match: Match): number | undefined {
  for (let cases = match.cases + 1; cases <= MAX_CASES * match.share; cases++) {
    const scaled = (count: number): number => Math.round((count * cases) / match.cases);
    if (verdictOn({ ...match, cases, wins: scaled(match.wins), losses: scaled(match.losses) }))
      return Math.ceil((cases - match.cases) / match.share);
  }
  return undefined;
}

function evidenceOf(
  { holder, challenger, cases, wins, losses, both }: Match,
  noun: string,
): string {
  return `${entrantName(challenger)} solved ${both + wins} of ${plural(cases, noun)}, and ${entrantName(holder)} ${both + losses}`;
}

function sentenceOn(match: Match, noun: string): string {
  const [holder, challenger] = [match.holder, match.challenger].map(entrantName);
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const share = match.costShare ?? 1;
  const verdict = verdictOn(match);
  const more = verdict ? undefined : moreCasesFor(match);
  const words = {
    better: `${challenger} does better.`,
    worse: `${holder} does better.`,
    cheaper: `${challenger} does as well, at ${percent(share)} of the cost.`,
    dearer: `${holder} does as well, at ${percent(1 / share)} of the cost.`,
    alike: "They do alike.",
    open:
      more === undefined
        ? `That does not separate them, and at these rates ${MAX_CASES} cases would not.`
        : `That does not separate them. At these rates it takes about ${plural(more, "more case")} to decide.`,
  };
  return `${evidenceOf(match, noun)}. ${words[verdict ?? "open"]}`;
}

/** The route's first model against each other builder, the most promising first. */
function matchesOn(run: Run, size: Size): Match[] {
  const commits = new Set(run.cases.flatMap((one) => (one.size === size ? one.commit : [])));
  const attempts = run.attempts.filter(({ commit }) => commits.has(commit));
  const own = run.builders.filter(({ roles }) => roles === null);
  const holder = own.find(({ model }) => model === run.routes[size][0]);
  if (!holder) return [];
  const others = own.filter((one) => one !== holder);
  return others
    .map((challenger) => {
      return {
        ...tallyOf(attempts, holder, challenger),
        holder,
        challenger,
        rivals: others.length,
        share: commits.size / run.cases.length,
      };
    })
    .filter(({ cases }) => cases > 0)
    .toSorted(
      (a, b) => b.wins - b.losses - (a.wins - a.losses) || (a.costShare ?? 1) - (b.costShare ?? 1),
    );
}

const isWon = (match: Match): boolean => /better|cheaper/.test(verdictOn(match) ?? "");

function routeFrom(run: Run, size: Size, match: Match): OwnRoute {
  const [was, { model }] = [run.routes[size], match.challenger];
  return {
    size,
    was,
    models: [model, ...was.filter((name) => name !== model)],
    because: `The evaluation of ${run.date} chose this route: ${sentenceOn(match, "case")}`,
  };
}

/** Why no two builders met on any route. */
function withoutMatches({ builders, cases, routes, attempts }: Run): string[] {
  if (attempts.length === 0 || builders.some(({ roles }) => roles !== null)) return [];
  const firsts = [...new Set(cases.flatMap(({ size }) => routes[size].slice(0, 1)))];
  const missing = firsts.filter((name) => !builders.some(({ model }) => model === name));
  if (missing.length > 0)
    return [
      `To compare your models, evaluate ${missing.join(" and ")} too, which would get such tasks now.`,
    ];
  return builders.length === 1 ? ["To compare your models, evaluate a second model."] : [];
}

export function adviceFrom(run: Run): Advice {
  const casesOn = (size: Size): number => run.cases.filter((one) => one.size === size).length;
  const deciding = sizes
    .toSorted((a, b) => casesOn(b) - casesOn(a))
    .flatMap((size) => {
      const matches = matchesOn(run, size);
      const match = matches.find(isWon) ?? matches[0];
      return match ? { size, match } : [];
    })
    // A route with few cases is mentioned only if they decide it.
    .filter(({ match }, at) => at === 0 || isWon(match));
  const ofRoles = run.builders.flatMap((challenger): Match[] => {
    const holder = { ...challenger, roles: null };
    const tally = tallyOf(run.attempts, holder, challenger);
    return challenger.roles === null || tally.cases === 0
      ? []
      : [{ ...tally, holder, challenger, rivals: 1, share: 1 }];
  });
  const open = deciding[0]?.match ?? ofRoles[0];
  return {
    sentences: [
      ...deciding.map(({ size, match }) => sentenceOn(match, `${size} task`)),
      ...(deciding.length === 0 ? withoutMatches(run) : []),
      ...ofRoles.map((match) => sentenceOn(match, "case")),
    ],
    routes: deciding.flatMap(({ size, match }) =>
      isWon(match) ? routeFrom(run, size, match) : [],
    ),
    moreCases: (open && !verdictOn(open) && moreCasesFor(open)) || null,
  };
}
