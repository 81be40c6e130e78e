// The eight figures of a scorecard, in words.
import { costText } from "../cost";
import { percent } from "../meter";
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

export type Tile = { label: string; value: string; note: string; opens: Place | Listing };

const UNKNOWN = "Unknown";
const SIGNS = { added: "+", removed: "−", changed: "~" };

const joined = (...parts: (string | false)[]): string => parts.filter(Boolean).join(" · ");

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
    const note = joined(before === null && "not counted before", written);
    return { label: "Tests passing", value, note: note || "before and after", opens };
  }
  const value = added === null ? UNKNOWN : written || "None added";
  const note = shortfall(unmeasured) || (card.landed.length > 0 ? "the checks gave no total" : "");
  return { label: "Tests", value, note, opens };
}

function linesTile(card: Scorecard): Tile {
  const { added, removed, unmeasured } = card.lines;
  const largestFirst = (): Row[] =>
    card.landed.toSorted((a, b) => sizeOf(b) - sizeOf(a)).map((one) => changeRow(card, one));
  return {
    label: "Lines",
    value: added === null ? UNKNOWN : linesText(added, removed ?? 0),
    note: shortfall(unmeasured) || "without lock files",
    opens: listing("Lines changed, largest first", largestFirst),
  };
}

function tallyTile(card: Scorecard, label: string, tally: Tally): Tile {
  // What is gone or altered can break somebody, so it is named first.
  const parts = tally.parts.toSorted(
    (a, b) => Number(a.how === "added") - Number(b.how === "added"),
  );
  const names = parts.flatMap((part) => part.names.map((name) => `${SIGNS[part.how]}${name}`));
  const none = tally.unmeasured.length > 0 ? "No change seen" : "No change";
  return {
    label,
    value: tally.added === null ? UNKNOWN : countsText(tally) || none,
    note: joined(shortfall(tally.unmeasured), listed([...new Set(names)], 3)),
    opens: tallyListing(card, label, tally),
  };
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
  const rowOf = ({
    colour,
    question,
    outcome,
    tasks,
    isOpen,
  }: (typeof decisions)[number]): Row => ({
    mark: colour,
    text: question,
    detail: `${colour} · ${outcome}`,
    ...aboutTasks(card, question, tasks),
    ...(isOpen && { opens: { kind: "ballots" } }),
  });
  return {
    label: "Decisions",
    value: counts.join(" ") || "None",
    note: joined(open > 0 && `${open} still open`, vetoed > 0 && `${vetoed} vetoed`),
    opens: listing("Decisions", () => byColour.flatMap(({ own }) => own.map(rowOf))),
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
    label: "Debts",
    value: fresh > 0 ? `${numeral(fresh)} new` : "None new",
    note: open.length > 0 ? `${numeral(open.length)} open in all` : "",
    opens: listing("Open debts", () => open.map(rowOf)),
  };
}

function costTile(card: Scorecard): Tile {
  const [value = "", ...rest] = costText(card.cost).split(/ (?=\+|API-price)/);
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
    note: isUnknown ? silent : rest.join(" "),
    opens: listing("Cost, dearest first", rows),
  };
}

function quotaTile({ quota }: Scorecard): Tile {
  const tile = { label: "Quota now", opens: { kind: "dashboard" } } as const;
  const [fullest] = quota ?? [];
  if (!fullest) return { ...tile, value: UNKNOWN, note: "no usage reading" };
  const { channel, window, used, stale } = fullest;
  const note = joined(stale && "old reading", `${channel}, ${window} window`);
  return { ...tile, value: `${percent(used)} used`, note };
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
