// A report in words, the same in the terminal and on the dashboard.
import { type Cost, costText } from "../cost";
import { plural } from "../text";
import { spanText } from "../time";
import { SMALL_SAMPLE_BELOW } from "./models";
import type { Figures, ModelRow, Report, Row, TokenCount } from "./shape";

/** Its lines. The first is the figure, and the rest add to it. */
export type Cell = string[];

export type Headline = { label: string; value: Cell; note: string };

/** The first cell of each row names it. */
export type Table = { title: string; note: string; columns: string[]; rows: Cell[][] };

const NONE = "–";

export function periodName(days: number | null): string {
  if (days === null) return "All time";
  return days === 1 ? "Today" : `Last ${days} days`;
}

function costLines(cost: Cost | null): Cell {
  return cost ? costText(cost).split(/ (?=\+)/) : [NONE];
}

/** Narrow enough for a column. `keyTo` spells it out. */
function briefCost(cost: Cost | null): Cell {
  return costLines(cost).map((line) =>
    line
      .replace("API-price equivalent", "eq.")
      .replace(/an unknown amount|cost unknown/, "unknown"),
  );
}

const KEY = [
  { mark: /\d eq\.$/, meaning: "eq. is the API-price equivalent of subscription use, not a bill." },
  { mark: /^est\. /, meaning: "est. is at least partly estimated from tokens and a set price." },
  { mark: /unknown$/, meaning: "unknown stands for sessions that reported no figure." },
];

/** Explains each mark that these rows hold, and no other. */
export function keyTo(rows: Table["rows"]): string[] {
  const figures = rows.flatMap((row) => row.slice(1).flat());
  const used = KEY.filter(({ mark }) => figures.some((text) => mark.test(text)));
  return used.map(({ meaning }) => meaning);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function tokensCell({ input, output, unknownSessions }: TokenCount): Cell {
  const known = `${compact.format(input)} / ${compact.format(output)}`;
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

const timeText = (spanMs: number | null): string => (spanMs === null ? NONE : spanText(spanMs));

export function headlines(total: Figures): Headline[] {
  const { tasks, landed, unsuccessful } = total;
  const ended = landed + unsuccessful;
  const rateNote = `${landed} of the ${ended} that landed, failed or were given up`;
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
      value: costLines(total.costPerLanded),
      note: "failed work and reviews included",
    },
    { label: "Total cost", value: costLines(total.cost), note: "of all agent sessions" },
    { label: "Tokens in / out", value: tokensCell(total.tokens), note: "cached input included" },
  ];
}

function breakdownTable(by: string, note: string, rows: readonly Row[]): Table {
  const counts = ["Tasks", "Landed", "Success", "Time to land"];
  return {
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
  "Lower is better. A model is credited only with tasks that landed from its own attempt. " +
  "All its attempts count, and so does the cost of reviews and of any model that took over. " +
  `Fewer than ${SMALL_SAMPLE_BELOW} tasks is a small sample.`;

function modelTable(models: readonly ModelRow[]): Table {
  const counts = ["Tasks", "Landed", "Handed over"];
  return {
    title: "Models compared",
    note: MODELS_NOTE,
    columns: ["Model", ...counts, "Attempts to green", "Cost per landed"],
    rows: models.map((model) => [
      model.isSmallSample ? [model.name, "small sample"] : [model.name],
      [String(model.tasks)],
      [String(model.landed)],
      [String(model.handedOver)],
      [model.attemptsToGreen?.toFixed(1) ?? `never, in ${model.attempts}`],
      briefCost(model.costPerLanded),
    ]),
  };
}

export function tablesOf({ models, projects, channels, days }: Report): Table[] {
  const activeDays = days.filter(({ tasks }) => tasks > 0).toReversed();
  return [
    modelTable(models),
    breakdownTable("Project", "", projects),
    breakdownTable("Channel", "A task counts for each channel that worked on it.", channels),
    breakdownTable("Day", "A session is charged to the day that it ends.", activeDays),
  ].filter(({ rows }) => rows.length > 0);
}
