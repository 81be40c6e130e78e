import { costText } from "../capacity/cost";
import { percent } from "../capacity/meter";
import { COLOUR_MEANINGS } from "../decisions/colour-words";
import { listed, plural } from "../text";
import {
  aboutTasks,
  GLYPHS,
  linesText,
  type Listing,
  listing,
  numeral,
  type Place,
  type Row,
  taskRow,
} from "./rows";
import { changeRow, sizeOf } from "./sections";
import { HOWS, type Scorecard, type Tally } from "./shape";

export type Tile = { label: string; value: string; notes: string[]; opens: Place | Listing };

const UNKNOWN = "Unknown";

const said = (...notes: (string | false)[]): string[] => notes.flatMap((note) => note || []);

function shortfall(unmeasured: number[]): string {
  return unmeasured.length > 0 ? `${plural(unmeasured.length, "task")} not measured` : "";
}

function unmeasuredRows(card: Scorecard, tasks: number[]): Row[] {
  const text = "Not measured, or only in part";
  return tasks.length > 0 ? [{ mark: "gap", text, ...aboutTasks(card, text, tasks) }] : [];
}

function countsText(tally: Tally): string {
  const counts = HOWS.filter((how) => tally[how]).map(
    (how) => `${numeral(tally[how] ?? 0)} ${how}`,
  );
  return counts.join(", ");
}

function tallyListing(card: Scorecard, title: string, tally: Tally): Listing {
  return listing(title, () => [
    ...unmeasuredRows(card, tally.unmeasured),
    ...tally.parts.map(({ task, how, count, names }) => {
      const detail = `${names.join(", ")}${count > names.length ? " and more" : ""}`;
      const opens = { kind: "changes", id: task } as const;
      return taskRow(card, task, { detail, aside: `${count} ${how}`, opens });
    }),
  ]);
}

function testsTile(card: Scorecard): Tile {
  const { before, after, added, unmeasured } = card.tests;
  const opens = tallyListing(card, "Tests added and removed", card.tests);
  const written = countsText(card.tests);
  if (after !== null) {
    const value = `${before === null ? "?" : numeral(before)} → ${numeral(after)}`;
    const notes = said(
      written || "before and after",
      before === null ? "not counted before" : shortfall(unmeasured),
    );
    return { label: "Tests passing", value, notes, opens };
  }
  const value = added === null ? UNKNOWN : written || "None added";
  const notes = said(card.landed.length > 0 && "the checks gave no total", shortfall(unmeasured));
  return { label: "Tests", value, notes, opens };
}

function linesTile(card: Scorecard): Tile {
  const { added, removed, unmeasured } = card.lines;
  const largestFirst = (): Row[] =>
    card.landed.toSorted((a, b) => sizeOf(b) - sizeOf(a)).map((one) => changeRow(card, one));
  return {
    label: "Lines",
    value: added === null ? UNKNOWN : linesText(added, removed ?? 0),
    notes: said("without lock files", shortfall(unmeasured)),
    opens: listing("Lines changed, largest first", largestFirst),
  };
}

function tallyTile(card: Scorecard, label: string, tally: Tally): Tile {
  const names = tally.parts.flatMap((part) => part.names);
  const none = tally.unmeasured.length > 0 ? "No change seen" : "No change";
  const isMixed = HOWS.filter((how) => tally[how]).length > 1;
  const total = tally.parts.reduce((sum, { count }) => sum + count, 0);
  const [value, note] = isMixed
    ? [`${numeral(total)} changes`, countsText(tally)]
    : [countsText(tally) || none, listed([...new Set(names)], 3)];
  return {
    label,
    value: tally.added === null ? UNKNOWN : value,
    notes: said(note, shortfall(tally.unmeasured)),
    opens: tallyListing(card, label, tally),
  };
}

function decisionRow(card: Scorecard, decision: Scorecard["decisions"][number]): Row {
  const { ballot, colour, question, outcome, tasks, isOpen } = decision;
  const meaning = isOpen || colour === "green" ? `: ${COLOUR_MEANINGS[colour]}` : "";
  const row = { mark: colour, text: question, detail: `${colour}${meaning} · ${outcome}` };
  const { aside, opens } = aboutTasks(card, question, tasks);
  return { ...row, aside, opens: isOpen ? { kind: "ballot", id: ballot } : opens };
}

function decisionsTile(card: Scorecard): Tile {
  const { decisions } = card;
  const byColour = (["red", "yellow", "green"] as const).map((colour) => {
    return { colour, own: decisions.filter((decision) => decision.colour === colour) };
  });
  const counts = byColour.flatMap(({ colour, own }) =>
    own.length > 0 ? `${GLYPHS[colour]} ${own.length} ${colour}` : [],
  );
  const open = decisions.filter(({ isOpen }) => isOpen).length;
  const vetoed = decisions.filter(({ isVetoed }) => isVetoed).length;
  const states = [open > 0 ? `${open} open` : [], vetoed > 0 ? `${vetoed} vetoed` : []];
  return {
    label: "Decisions",
    value: decisions.length > 0 ? `${numeral(decisions.length)} raised` : "None",
    notes: said(counts.join(" "), states.flat().join(", ")),
    opens: listing("Decisions", () =>
      byColour.flatMap(({ own }) => own.map((one) => decisionRow(card, one))),
    ),
  };
}

function debtsTile(card: Scorecard): Tile {
  const { open } = card.debts;
  const fresh = open.filter(({ isNew }) => isNew).length;
  const rowOf = ({ id, text, task, isNew }: (typeof open)[number]): Row => ({
    mark: "plain",
    text,
    detail: isNew ? "New in this period" : undefined,
    ...aboutTasks(card, text, task === null ? [] : [task]),
    debt: id,
  });
  return {
    label: "Left to fix",
    value: fresh > 0 ? `${numeral(fresh)} new` : "None new",
    notes: said(open.length > 0 && `${numeral(open.length)} open in all`),
    opens: listing("Left to fix", () => open.map(rowOf)),
  };
}

/** The first sum is the figure, and what qualifies or adds to it goes beneath. */
function costTile(card: Scorecard): Tile {
  const [value = "", ...rest] = costText(card.cost).split(/ (?=\+)|(?<!\+.*) (?=API-price)/);
  const rows = (): Row[] =>
    card.cost.byTask.map(({ task, cost }) => {
      const aside = costText(cost);
      if (task === null) return { mark: "plain", text: "Outside any task", aside };
      return taskRow(card, task, { aside });
    });
  const isUnknown = card.cost.usd === 0 && card.cost.unknownSessions > 0;
  const silent = `${plural(card.cost.unknownSessions, "session")} gave no figure`;
  return {
    label: "Cost",
    value: isUnknown ? UNKNOWN : value,
    notes: isUnknown ? [silent] : rest,
    opens: listing("Cost, dearest first", rows),
  };
}

function quotaTile({ quota }: Scorecard): Tile {
  const tile = { label: "Quota now", opens: { kind: "dashboard" } } as const;
  const [fullest] = quota ?? [];
  if (!fullest) return { ...tile, value: UNKNOWN, notes: ["no usage reading"] };
  const { channel, window, used, stale } = fullest;
  const notes = said(`${channel}, ${window} window`, stale && "an old reading");
  return { ...tile, value: `${percent(used)} used`, notes };
}

export function tilesOf(card: Scorecard): Tile[] {
  return [
    testsTile(card),
    linesTile(card),
    tallyTile(card, "Dependencies", card.dependencies),
    tallyTile(card, "Public surface", card.surface),
    decisionsTile(card),
    debtsTile(card),
    costTile(card),
    quotaTile(card),
  ];
}
