// A scorecard's figures, from its only input: the stored facts of one project over one period.
import { type Charge, totalCost } from "../capacity/cost";
import { type Ballot, isOpen, outcomeWords } from "../decisions/ballot";
import { grouped } from "../grouping";
import type { Standing } from "../tasks/fate";
import type { Outlook } from "../tasks/outlook";
import type { Task } from "../tasks/task";
import { ballotOf } from "../tasks/wait";
import { clip, oneLine } from "../text";
import type { GateRecord } from "../verdicts/evidence";
import { gapGroups } from "./gaps";
import type { Change, Scorecard, Tally } from "./shape";

type Landing = Pick<Task, "id" | "title" | "stream" | "commit" | "undoes"> &
  Standing & {
    /** The builder's own words. */
    summary: string | null;
    proof: Change["proof"];
    notVerified: string[];
    linesAdded: number | null;
    linesRemoved: number | null;
    /** It changed only Markdown, which holds no test, dependency or export. */
    isProse: boolean;
  };

/** A gate's note from a landed task's last round. */
type Remark = Pick<GateRecord, "gate" | "outcome" | "notes"> & { task: number };

/** A gate that did not run in these tasks' last rounds. */
type Skip = { gate: string; why: string; tasks: number[] };

export type Facts = {
  /** Newest first. */
  landings: Landing[];
  reports: number[];
  remarks: Remark[];
  skips: Skip[];
  /** On trunk, before the first landing and after the last. */
  passingTests: { before: number | null; after: number | null };
  /** Those opened in the period. */
  ballots: Ballot[];
  /** However old. */
  openBallots: Ballot[];
  openTasks: (Pick<Task, "id" | "wait"> & { outlook: Outlook | undefined })[];
  brokenJobs: Scorecard["needsYou"]["brokenJobs"];
  debts: Scorecard["debts"]["open"];
  charges: (Charge & { task: number | null })[];
};

const MAX_SUMMARY_LENGTH = 240;

export type Figures = Omit<
  Scorecard,
  "project" | "stream" | "period" | "verdict" | "lookBack" | "quota" | "titles"
>;

const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

function changeOf(landing: Landing): Change {
  const { id, title, stream, commit, undoes, undoneBy, linesAdded, linesRemoved, proof } = landing;
  const summary = clip(oneLine(landing.summary ?? ""), MAX_SUMMARY_LENGTH) || null;
  const { fate, takesBack, bringsBack } = landing;
  return {
    id,
    title,
    summary,
    stream,
    commit,
    fate,
    undoes,
    undoneBy,
    takesBack,
    bringsBack,
    linesAdded,
    linesRemoved,
    proof,
  };
}

/** A change and its revert cancel out when the period holds both. `landings` is newest first. */
function lasting(landings: Landing[]): Landing[] {
  const kept = new Map(landings.map((landing) => [landing.id, landing]));
  for (const { id, undoes } of landings) {
    if (undoes !== null && kept.has(id) && kept.delete(undoes)) kept.delete(id);
  }
  return [...kept.values()];
}

function linesOf(landings: Landing[]): Scorecard["lines"] {
  const unmeasured = landings.flatMap(({ id, linesAdded }) => (linesAdded === null ? id : []));
  const isUnknown = unmeasured.length > 0 && unmeasured.length === landings.length;
  const total = (side: "linesAdded" | "linesRemoved"): number | null =>
    isUnknown ? null : sum(landings.map((landing) => landing[side] ?? 0));
  return { added: total("linesAdded"), removed: total("linesRemoved"), unmeasured };
}

function tallyOf(
  subject: "tests" | "dependencies" | "surface",
  landings: Landing[],
  remarks: Map<number, Remark[]>,
): Tally {
  const parts: Tally["parts"] = [];
  const unmeasured: number[] = [];
  for (const { id: task, isProse } of landings) {
    const { tallies = [], notVerified = [] } =
      remarks.get(task)?.find(({ notes }) => notes.tallies?.some(({ of }) => of === subject))
        ?.notes ?? {};
    if (!isProse && (tallies.length === 0 || notVerified.length > 0)) unmeasured.push(task);
    for (const { of, ...part } of tallies) {
      if (of === subject && part.count > 0) parts.push({ task, ...part });
    }
  }
  const isUnknown =
    parts.length === 0 && unmeasured.length > 0 && unmeasured.length === landings.length;
  const total = (how: string): number | null =>
    isUnknown ? null : sum(parts.map((part) => (part.how === how ? part.count : 0)));
  const counts = { added: total("added"), removed: total("removed"), changed: total("changed") };
  return { ...counts, parts, unmeasured };
}

function asked({ id, question, tasks }: Ballot): Scorecard["needsYou"]["ballots"][number] {
  return { ballot: id, question, tasks };
}

function needsOf(facts: Facts, nowMs: number, paused: boolean): Scorecard["needsYou"] {
  const stopped = facts.openTasks.flatMap(({ id, wait, outlook }) =>
    wait && outlook === "stopped" && ballotOf(wait) === undefined ? { id, ...wait } : [],
  );
  const yellow = facts.openBallots.filter(({ colour }) => colour === "yellow");
  return {
    ballots: facts.openBallots.filter(({ colour }) => colour === "red").map(asked),
    stopped: [...grouped(stopped, ({ because }) => because)].map(([reason, same]) => {
      return { reason, next: same[0]?.next ?? "", tasks: same.map(({ id }) => id) };
    }),
    vetoes: yellow
      .map((ballot) => ({ ...asked(ballot), closesInMs: (ballot.closesAtMs ?? nowMs) - nowMs }))
      .sort((a, b) => a.closesInMs - b.closesInMs),
    brokenJobs: facts.brokenJobs,
    paused,
  };
}

function decisionsOf({ ballots }: Facts, nowMs: number): Scorecard["decisions"] {
  const decided = ballots.filter(({ state }) => state !== "replaced" && state !== "withdrawn");
  return decided.toReversed().map((ballot) => {
    const hasLapsed = ballot.state === "open" && !isOpen(ballot, nowMs);
    return {
      ...asked(ballot),
      colour: ballot.colour,
      isOpen: isOpen(ballot, nowMs),
      isVetoed: ballot.state === "vetoed",
      outcome: outcomeWords(hasLapsed ? { ...ballot, state: "final" } : ballot),
    };
  });
}

function costOf({ charges }: Facts): Scorecard["cost"] {
  const byTask = [...grouped(charges, ({ task }) => task)]
    .map(([task, own]) => ({ task, cost: totalCost(own) }))
    .sort((a, b) => b.cost.usd - a.cost.usd);
  return { ...totalCost(charges), byTask };
}

export function figuresOf(facts: Facts, nowMs: number, paused: boolean): Figures {
  const landings = lasting(facts.landings);
  const remarks = grouped(facts.remarks, ({ task }) => task);
  const pictured = facts.landings.flatMap(({ id }) =>
    remarks.get(id)?.some(({ notes }) => notes.pictures) ? id : [],
  );
  return {
    needsYou: needsOf(facts, nowMs, paused),
    underWay: facts.openTasks.filter(({ outlook }) => outlook === "underWay").length,
    heldUp: facts.openTasks.filter(({ outlook }) => outlook === "heldUp").length,
    landed: facts.landings.map(changeOf),
    reports: facts.reports,
    tests: { ...facts.passingTests, ...tallyOf("tests", landings, remarks) },
    lines: linesOf(landings),
    dependencies: tallyOf("dependencies", landings, remarks),
    surface: tallyOf("surface", landings, remarks),
    decisions: decisionsOf(facts, nowMs),
    debts: { open: facts.debts },
    cost: costOf(facts),
    ...gapGroups(facts),
    ...(pictured.length > 0 && { pictured }),
  };
}
