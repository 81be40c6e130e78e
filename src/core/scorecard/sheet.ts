// A scorecard in words, the same for the page, the terminal and Markdown.
import { plural } from "../text";
import type { Figures } from "./figures";
import {
  gapsSection,
  landedSection,
  needsSection,
  oneForEachChange,
  type Section,
} from "./sections";
import type { Scorecard } from "./shape";
import { type Tile, tilesOf } from "./tiles";

/** Nothing landed, was decided or was spent. */
export function isQuiet({ landed, reports, decisions, cost }: Figures): boolean {
  return landed.length + reports.length + decisions.length + cost.byTask.length === 0;
}

function inWords(parts: string[]): string {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}`;
}

function proofCounts({ landed }: Figures): string[] {
  return (["proven", "unproven"] as const).flatMap((verdict) => {
    const { length } = landed.filter(({ fate, proof }) => fate === "landed" && proof === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
}

/** A landing that is unproven, or skipped the checks or the review, must not read as all being well. */
function caveat(figures: Figures): string {
  const [gravest] = figures.notVerified;
  const kept = new Set(figures.landed.flatMap(({ id, fate }) => (fate === "landed" ? id : [])));
  const count = gravest?.caveat ? gravest.tasks.filter((task) => kept.has(task)).length : 0;
  const ofAll = count > 0 && count === kept.size ? ` ${gravest?.caveat}` : "";
  const ofSome = count > 0 && !ofAll ? [`${count} ${gravest?.caveat}`] : [];
  const counts = [...proofCounts(figures), ...ofSome];
  return counts.length > 0 ? `${ofAll} (${counts.join(", ")})` : ofAll;
}

function outcome(figures: Figures): string {
  const changes = oneForEachChange(figures.landed);
  const kept = changes.filter(({ fate }) => fate === "landed").length;
  const leaving = changes.filter(({ fate }) => fate === "reverting").length;
  const gone = changes.filter(
    ({ fate, takesBack }) => fate === "reverted" || takesBack !== null,
  ).length;
  const back = changes.filter(({ bringsBack }) => bringsBack !== null).length;
  const arrived = `landed${caveat(figures)}`;
  const parts = [
    { count: kept, one: arrived, many: arrived },
    { count: gone, one: "was taken back", many: "were taken back" },
    { count: back, one: "was brought back", many: "were brought back" },
    { count: leaving, one: "is being taken back", many: "are being taken back" },
  ]
    .filter(({ count }) => count > 0)
    .map(({ count, one, many }, at) => {
      return `${at === 0 ? plural(count, "change") : count} ${count === 1 ? one : many}`;
    });
  const { length } = figures.reports;
  if (length > 0) parts.push(`${plural(length, "report")} ${length === 1 ? "is" : "are"} ready`);
  return inWords(parts) || (isQuiet(figures) ? "Nothing new" : "Nothing landed");
}

function demand({ needsYou, underWay }: Figures): string {
  const { ballots, stopped, brokenJobs, paused, lacksEngine } = needsYou;
  const tasks = stopped.flatMap((one) => one.tasks).length;
  const count = ballots.length + tasks + brokenJobs.length;
  if (count === 0 && lacksEngine) return `${plural(underWay, "task")} cannot go on`;
  if (count === 0) return paused ? "the queue is paused" : "nothing needs you";
  const noun = count === ballots.length ? "decision" : count === tasks ? "stopped task" : "thing";
  return `${plural(count, noun)} ${count === 1 ? "needs" : "need"} you`;
}

export function verdictOf(figures: Figures): string {
  const first = figures.needsYou.lacksEngine ? "No engine is running. " : "";
  return `${first}${outcome(figures)}; ${demand(figures)}.`;
}

export type Sheet = {
  /** The project, the stream and the period. */
  scope: string;
  verdict: string;
  needs: Section;
  landed: Section;
  gaps: Section;
  tiles: Tile[];
};

function openWork({ underWay, heldUp, needsYou: { paused, lacksEngine } }: Scorecard): string[] {
  const prospect = paused ? "paused" : lacksEngine ? "waiting for an engine" : "still to come";
  return [
    underWay > 0 ? `${plural(underWay, "task")} ${prospect}` : [],
    heldUp > 0 ? `${plural(heldUp, "task")} held up` : [],
  ].flat();
}

export function sheetOf(card: Scorecard): Sheet {
  const { project, stream, period, verdict } = card;
  const scope = [project, stream === null ? [] : `Stream ${stream}`, period.name, openWork(card)];
  return {
    scope: scope.flat().join(" · "),
    verdict,
    needs: needsSection(card),
    landed: landedSection(card),
    gaps: gapsSection(card),
    tiles: tilesOf(card),
  };
}
