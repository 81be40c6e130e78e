// A report in words, the same in the terminal and on the dashboard.
import { type Cost, costText } from "../capacity/cost";
import { rateLines } from "../rates";
import { plural } from "../text";
import { spanText } from "../time";
import { SMALL_SAMPLE_BELOW } from "./models";
import type { Figures, ModelRow, Report, Row, TokenCount } from "./shape";

/** Its lines. The first is the figure, and the rest add to it. */
export type Cell = string[];

export type Headline = { label: string; value: Cell; note: string };

/** The first cell of each row names it. */
export type Table = {
  kind: "comparison" | "breakdown" | "rates";
  title: string;
  note: string;
  columns: string[];
  rows: Cell[][];
};

const NONE = "–";

export function periodName(days: number | null): string {
  if (days === null) return "All time";
  return days === 1 ? "Today" : `Last ${days} days`;
}

function costLines(cost: Cost | null): Cell {
  return cost ? costText(cost).split(/ (?=\+)/) : [NONE];
}

/** When subscription use is shown too, the first figure needs a label. */
function headlineCost(cost: Cost | null): Cell {
  const isMixed = cost !== null && cost.equivalentUsd > 0 && cost.usd > cost.equivalentUsd;
  return costLines(cost).map((line, at) => (isMixed && at === 0 ? `${line} billed` : line));
}

/** Narrow enough for a column. `legendFor` spells it out. */
export function briefCost(cost: Cost | null): Cell {
  return costLines(cost).map((line) =>
    line
      .replace("API-price equivalent", "eq.")
      .replace(/an unknown amount|cost unknown/, "unknown"),
  );
}

const KEY = [
  { mark: /\d eq\.$/, meaning: "eq. = API-price equivalent of subscription use, not a bill" },
  { mark: /^est\. /, meaning: "est. = wholly or partly estimated from tokens" },
  { mark: /unknown$/, meaning: "unknown = sessions that reported no figure" },
];

/** Explains each mark that these rows hold, and no other. */
export function legendFor(rows: Table["rows"]): string[] {
  const figures = rows.flatMap((row) => row.slice(1).flat());
  const used = KEY.filter(({ mark }) => figures.some((text) => mark.test(text)));
  return used.map(({ meaning }) => meaning);
}

/** Not a shared formatter: making one as the module loads costs an idle engine megabytes. */
function compact(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

function tokensCell({ input, output, unknownSessions }: TokenCount): Cell {
  const known = `${compact(input)} / ${compact(output)}`;
  if (unknownSessions === 0) return [known];
  return input + output === 0 ? ["unknown"] : [known, "+ unknown"];
}

/** Rounding never turns a failure into 100%, nor a success into 0%. */
function rateText(rate: number | null): string {
  if (rate === null) return NONE;
  const isExact = rate === 0 || rate === 1;
  const rounded = Math.round(rate * 100);
  return `${isExact ? rounded : Math.min(99, Math.max(1, rounded))}%`;
}

export const timeText = (spanMs: number | null): string =>
  spanMs === null ? NONE : spanText(spanMs);

export function headlines(total: Figures): Headline[] {
  const { tasks, landed, unsuccessful } = total;
  const ended = landed + unsuccessful;
  const rateNote = `${landed} of the ${ended} that landed, failed, got stuck, or were undone or cancelled`;
  return [
    { label: "Landed", value: [String(landed)], note: `of ${plural(tasks, "task")}` },
    {
      label: "Success rate",
      value: [rateText(total.successRate)],
      note: ended > 0 ? rateNote : "no task has ended yet",
    },
    {
      label: "Time to land",
      value: [timeText(total.medianTimeToLandMs)],
      note: "median, from added to landed",
    },
    {
      label: "Cost per landed change",
      value: headlineCost(total.costPerLanded),
      note: "failed work and reviews included",
    },
    { label: "Total cost", value: headlineCost(total.cost), note: "of all agent sessions" },
    { label: "Tokens in / out", value: tokensCell(total.tokens), note: "cached input included" },
  ];
}

function breakdownTable(by: string, note: string, rows: readonly Row[]): Table {
  const counts = ["Tasks", "Landed", "Success", "Time to land"];
  return {
    kind: "breakdown",
    title: `By ${by.toLowerCase()}`,
    note,
    columns: [by, ...counts, "Cost per landed", "Cost", "Tokens in / out"],
    rows: rows.map((row) => [
      [row.name],
      [String(row.tasks)],
      [String(row.landed)],
      [rateText(row.successRate)],
      [timeText(row.medianTimeToLandMs)],
      briefCost(row.costPerLanded),
      briefCost(row.cost),
      tokensCell(row.tokens),
    ]),
  };
}

const MODELS_NOTE =
  "A model is credited only with the tasks that it landed itself. " +
  "Its failed attempts count against it, and so does the cost of any model that took over. " +
  "Stopping to ask is no failed attempt. " +
  `Fewer than ${SMALL_SAMPLE_BELOW} tasks is a small sample.`;

function modelTable(models: readonly ModelRow[]): Table {
  const counts = ["Tasks", "Landed", "Handed over", "Clean stops"];
  return {
    kind: "comparison",
    title: "Models compared",
    note: MODELS_NOTE,
    columns: ["Model", "Attempts to green", "Cost per landed", ...counts],
    rows: models.map((model) => [
      model.isSmallSample ? [model.name, "small sample"] : [model.name],
      [model.attemptsToGreen?.toFixed(1) ?? `none in ${model.attempts}`],
      briefCost(model.costPerLanded),
      [String(model.tasks)],
      [String(model.landed)],
      [String(model.handedOver)],
      [String(model.cleanStops)],
    ]),
  };
}

function forecastTable(forecasts: Report["forecasts"]): Table {
  return {
    kind: "rates",
    title: "Forecast and real outcomes",
    note: "The forecast is the share of landed changes that the last evaluation found wrong. Fixed again is by a later bugfix in one of the same files, within two weeks.",
    columns: ["Project and model", "Forecast", "Undone", "Vetoed", "Fixed again", "Any of these"],
    rows: forecasts.map((one) => [
      [`${one.project}: ${one.model}`],
      ...[one.forecast, one.undone, one.vetoed, one.fixedAgain, one.wrong].map(rateLines),
    ]),
  };
}

export function tablesOf({ models, projects, channels, days, forecasts }: Report): Table[] {
  const activeDays = days.filter(({ tasks }) => tasks > 0).toReversed();
  return [
    modelTable(models),
    forecastTable(forecasts),
    breakdownTable("Project", "", projects),
    breakdownTable("Channel", "A task counts for each channel that worked on it.", channels),
    breakdownTable("Day", "A session is charged to the day that it ends.", activeDays),
  ].filter(({ rows }) => rows.length > 0);
}
