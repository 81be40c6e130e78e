// What has been spent: `quota` for today, and `report` for a period.
import { InvalidArgumentError } from "commander";
import { billingWords } from "../core/billing-words";
import { costText } from "../core/capacity/cost";
import type { Report } from "../core/report/shape";
import {
  type Cell,
  headlines,
  legendFor,
  periodName,
  type Table,
  tablesOf,
} from "../core/report/wording";
import { clipStart, oneLine } from "../core/text";
import { budgetText, channelLines, quotaOf } from "../engine/api/views/quota";
import { reportCsv, reportOf } from "../engine/api/views/report";
import { workersLines } from "../engine/api/views/workers";
import { withHome } from "./context";
import { warnOfNoEngine } from "./engine-notice";
import { print, printJson, printStyled, styled } from "./output";

export function quota({ json }: { json?: boolean }): Promise<void> {
  return withHome((context) => {
    const view = quotaOf(context);
    warnOfNoEngine(context, undefined, json);
    if (json) return printJson(view);
    for (const channel of view.channels) {
      const isTight = channel.underPressure || channel.stopped !== null;
      printStyled(
        styled(isTight ? "yellow" : "bold", channel.name),
        styled("dim", `  ${billingWords(channel.account)}`),
      );
      for (const text of channelLines(channel, context.now())) print(`  ${text}`);
    }
    print(`\nToday in all: ${costText(view.today)}\n${budgetText(view)}`);
    if (view.workers) print(`\n${workersLines(view.workers).join("\n")}`);
  });
}

type Options = { json?: boolean; csv?: boolean; days: number | "all" };

const MAX_DAYS = 3660;
const MAX_CELL_WIDTH = 28;
const LABEL_WIDTH = 24;

export function periodArgument(text: string): Options["days"] {
  if (text === "all") return text;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_DAYS) return Number(text);
  throw new InvalidArgumentError(`Expected a number from 1 to ${MAX_DAYS}, or "all".`);
}

/** Splits a heading over two lines, to keep its column narrow. */
function headingCell(heading: string): Cell {
  const [first = "", ...rest] = heading.split(" ");
  return rest.length > 0 ? [first, rest.join(" ")] : ["", first];
}

function rowLines(row: readonly Cell[], widths: readonly number[]): string[] {
  const height = Math.max(...row.map((cell) => cell.length));
  return Array.from({ length: height }, (_, line) => {
    const texts = widths.map((width, column) => {
      const text = row[column]?.[line] ?? "";
      return column === 0 ? text.padEnd(width) : text.padStart(width);
    });
    return `  ${texts.join("  ")}`.trimEnd();
  });
}

export function printTable({ title, note, columns, rows }: Table): void {
  const heading = columns.map(headingCell);
  const fitted = (cell: Cell): Cell => cell.map((text) => clipStart(oneLine(text), MAX_CELL_WIDTH));
  const body = rows.map((row) => row.map(fitted));
  const widths = columns.map((_, column) => {
    const texts = [heading, ...body].flatMap((row) => row[column] ?? []);
    return Math.max(...texts.map((text) => text.length));
  });

  printStyled("\n", styled("bold", title));
  for (const text of rowLines(heading, widths)) printStyled(styled("dim", text));
  for (const text of body.flatMap((row) => rowLines(row, widths))) print(text);
  for (const sentence of note.match(/\S.*?\./g) ?? []) printStyled(styled("dim", `  ${sentence}`));
}

function printReport(view: Report): void {
  const { days, from, to } = view.period;
  printStyled(styled("bold", periodName(days)), styled("dim", `  ${from} to ${to}, all projects`));
  if (view.total.tasks === 0) {
    const wider = days === null ? "" : ", or look further back with --days all";
    return print(`No tasks in this period. Add one with "millwright add"${wider}.`);
  }
  for (const { label, value, note } of headlines(view.total)) {
    print(`  ${label.padEnd(LABEL_WIDTH)}${value.join(" ")} (${note})`);
  }
  const tables = tablesOf(view);
  for (const table of tables) printTable(table);
  const key = legendFor(tables.flatMap(({ rows }) => rows));
  if (key.length > 0) printStyled("\n", styled("dim", key.join("\n")));
}

export function report({ json, csv, days }: Options): Promise<void> {
  const period = days === "all" ? null : days;
  return withHome((context) => {
    // `print` would drop the carriage returns that end CSV's lines.
    if (csv) process.stdout.write(reportCsv(context, period));
    else (json ? printJson : printReport)(reportOf(context, period));
  });
}
