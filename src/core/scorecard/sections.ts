// The three lists of a scorecard. Each has a fixed number of lines, however much has happened.
import { grouped } from "../grouping";
import { plural } from "../text";
import { proofLabel } from "../verdicts/proof";
import { spanText } from "../time";
import {
  aboutTasks,
  linesText,
  type Listing,
  listing,
  numeral,
  type Row,
  taskName,
  taskRow,
} from "./rows";
import type { Change, GapGroup, Scorecard } from "./shape";

export type Section = {
  title: string;
  rows: Row[];
  /** Shown when there are no rows. */
  empty: string;
  /** What the rows leave out. */
  more?: { text: string; opens: Listing };
};

const MAX_NEEDS = 4;
const MAX_ROWS = 5;
const MAX_UNDONE = 2;
const MAX_QUOTED = 4;

function vetoRows({ needsYou: { vetoes } }: Scorecard): Row[] {
  const [first] = vetoes;
  if (!first) return [];
  const left = spanText(first.closesInMs);
  const text =
    vetoes.length === 1
      ? `Went ahead, with ${left} left to veto (take it back): ${first.question}`
      : `${vetoes.length} decisions went ahead, with ${left} left to veto (take back) the first.`;
  return [{ mark: "yellow", text, action: "Review", opens: { kind: "ballot", id: first.ballot } }];
}

export function needsSection(card: Scorecard): Section {
  const { ballots, stopped, brokenJobs, paused } = card.needsYou;
  const votes = ballots.map(({ ballot, question }): Row => {
    return { mark: "red", text: question, action: "Decide", opens: { kind: "ballot", id: ballot } };
  });
  const stops = stopped.map(({ reason, next, tasks }): Row => {
    const { opens } = aboutTasks(card, reason, tasks);
    const who = tasks.length > 1 ? `${tasks.length} tasks` : taskName(card, tasks[0] ?? 0);
    return { mark: "stopped", text: `${who}: ${reason}`, detail: next, action: "Open", opens };
  });
  const jobs = brokenJobs.map(({ name, reason, next }): Row => {
    return { mark: "stopped", text: `The job "${name}" is broken. ${reason}`, detail: next };
  });
  const pause: Row[] = paused
    ? [{ mark: "stopped", text: "The queue is paused.", action: "Open", opens: { kind: "queue" } }]
    : [];
  // One of each kind comes before a second of any.
  const kinds = [votes, stops, jobs, pause, vetoRows(card)];
  const byTurn = kinds.flatMap((rows) => rows.map((row, turn) => ({ row, turn })));
  const shown = byTurn.toSorted((a, b) => a.turn - b.turn).slice(0, MAX_NEEDS);
  const all = kinds.flat();
  const title = "Needs you";
  const left = all.length - shown.length;
  return {
    title,
    rows: byTurn.filter((one) => shown.includes(one)).map(({ row }) => row),
    empty: "Nothing.",
    more: left > 0 ? { text: `${left} more`, opens: listing(title, () => all) } : undefined,
  };
}

const isOnTrunk = ({ fate, bringsBack }: Change): boolean =>
  fate === "landed" || bringsBack !== null;

/**
 * One entry for each change: the change itself, or else its latest revert. A revert needs no line of
 * its own beside the change that it is about. `landed` is newest first.
 */
export function oneForEachChange(landed: Change[]): Change[] {
  const told = new Set(landed.map(({ id }) => id));
  return landed.filter(({ takesBack, bringsBack }) => {
    const subject = takesBack ?? bringsBack;
    if (subject === null) return true;
    const isNew = !told.has(subject);
    told.add(subject);
    return isNew;
  });
}

export function changeRow(card: Scorecard, change: Change): Row {
  const { id, fate, summary, undoneBy, takesBack, bringsBack, linesAdded, linesRemoved } = change;
  const text = taskName(card, id);
  if (fate === "reverted" || fate === "reverting") {
    const aside = fate === "reverted" ? "taken back" : "being taken back";
    const detail = `#${undoneBy} reverts it.`;
    return { mark: "undone", text, detail, aside, opens: { kind: "task", id } };
  }
  const lines = linesAdded !== null && linesText(linesAdded, linesRemoved ?? 0);
  const does =
    bringsBack === null ? `It takes back #${takesBack}.` : `It brings back #${bringsBack}.`;
  const mark = change.proof === "unproven" ? "gap" : "landed";
  return {
    mark: isOnTrunk(change) ? mark : "undone",
    text,
    detail: fate === "landed" ? (summary ?? undefined) : does,
    aside: [proofLabel(change.proof), lines].filter(Boolean).join(" · ") || undefined,
    opens: { kind: "changes", id },
  };
}

export const sizeOf = (change: Change): number =>
  (change.linesAdded ?? 0) + (change.linesRemoved ?? 0);

function bundleRow(card: Scorecard, text: string, changes: Change[]): Row {
  const [first] = changes;
  if (first && changes.length === 1) return changeRow(card, first);
  const titles = [...new Set(changes.map(({ title }) => title))].slice(0, MAX_QUOTED);
  return {
    mark: first && isOnTrunk(first) ? "landed" : "undone",
    text,
    detail: titles.join(" · "),
    aside: plural(changes.length, "change"),
    opens: listing(text, () => changes.map((change) => changeRow(card, change))),
  };
}

/** Reverted changes first, then the largest streams and the largest single changes. */
function digest(card: Scorecard, changes: Change[]): Row[] {
  const undone = changes.filter((change) => !isOnTrunk(change));
  const kept = changes.filter(isOnTrunk);
  const bundles = [...grouped(kept, ({ id, stream }) => stream ?? id)].flatMap(([name, own]) =>
    card.stream === null ? { name, own } : own.map((change) => ({ name, own: [change] })),
  );
  const largest = bundles
    .map((bundle) => ({ ...bundle, size: bundle.own.reduce((sum, one) => sum + sizeOf(one), 0) }))
    .sort((a, b) => b.own.length - a.own.length || b.size - a.size)
    .slice(0, MAX_ROWS);
  return [
    ...(undone.length > MAX_UNDONE
      ? [bundleRow(card, "Taken back", undone)]
      : undone.map((change) => changeRow(card, change))),
    ...largest.map(({ name, own }) => bundleRow(card, `Stream “${name}”`, own)),
  ];
}

/** One line, however many there are. */
function reportRows(card: Scorecard): Row[] {
  const [first, ...rest] = card.reports;
  if (first === undefined) return [];
  if (rest.length === 0) return [taskRow(card, first, { aside: "report" })];
  const text = "Reports to read";
  const names = card.reports.slice(0, MAX_QUOTED).map((id) => taskName(card, id));
  return [
    { mark: "plain", text, detail: names.join(" · "), ...aboutTasks(card, text, card.reports) },
  ];
}

export function landedSection(card: Scorecard): Section {
  const changes = oneForEachChange(card.landed);
  const all = (): Row[] => changes.map((change) => changeRow(card, change));
  const section = { title: "What landed", empty: "Nothing in this period." };
  const reports = reportRows(card);
  const room = MAX_ROWS - reports.length;
  if (changes.length <= room) return { ...section, rows: [...all(), ...reports] };
  const more = { text: `All ${numeral(changes.length)}`, opens: listing(section.title, all) };
  return { ...section, rows: [...digest(card, changes).slice(0, room), ...reports], more };
}

function gapRow(card: Scorecard, { text, tasks, notes }: GapGroup): Row {
  const mark: Row["mark"] = "gap";
  const detail = notes.slice(0, MAX_QUOTED).map((note) => note.text);
  const row = { mark, text, detail: detail.join(" "), ...aboutTasks(card, text, tasks) };
  if (notes.length === 1) return row;
  const each = (): Row[] =>
    notes.map((note) => ({ mark, text: note.text, ...aboutTasks(card, note.text, note.tasks) }));
  return { ...row, notes: each, opens: listing(text, each) };
}

export function gapsSection(card: Scorecard): Section {
  const real = card.notVerified.map((gap) => gapRow(card, gap));
  const left = real.length - MAX_ROWS;
  const title = "Not verified";
  return {
    title,
    rows: real.slice(0, MAX_ROWS),
    empty: card.landed.length > 0 ? "No gap was recorded." : "Nothing landed to verify.",
    more: left > 0 ? { text: `${left} more`, opens: listing(title, () => real) } : undefined,
  };
}
