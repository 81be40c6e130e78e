import { quote } from "shell-quote";
import { scorecardMarkdown } from "../core/scorecard/markdown";
import { GLYPHS, type Mark, type Row } from "../core/scorecard/rows";
import type { Section } from "../core/scorecard/sections";
import type { Scorecard } from "../core/scorecard/shape";
import { isQuiet, type Sheet, sheetOf } from "../core/scorecard/sheet";
import { clip, oneLine } from "../core/text";
import { operate } from "../engine/api/commands/table";
import {
  lastLookMs,
  type Period,
  periodNamed,
  scorecardOf,
  sinceLook,
} from "../engine/api/views/scorecard";
import type { StoreContext } from "../engine/state/context";
import { dateOf } from "../engine/state/dates";
import { withProject } from "./context";
import { clockTime, print, printJson, printStyled, type Style, styled } from "./output";

type Options = { json?: boolean; markdown?: boolean; stream?: string; since?: string };

const LABEL_WIDTH = 16;
const WIDTH = Math.max(60, process.stdout.columns ?? 100);

const STYLES: Record<Mark, Style> = {
  landed: "green",
  undone: "yellow",
  stopped: "red",
  red: "red",
  yellow: "yellow",
  green: "green",
  gap: "yellow",
  plain: "dim",
};

/** Prints one line, clipped to the terminal's width. */
function printRow({ mark, text, detail, aside }: Row): void {
  const end = aside === undefined ? "" : ` (${aside})`;
  const main = `${clip(oneLine(text), WIDTH - end.length - 4)}${end}`;
  const room = WIDTH - main.length - 6;
  const more = detail && room > 10 ? `  ${clip(oneLine(detail), room)}` : "";
  printStyled(
    "  ",
    styled(STYLES[mark], GLYPHS[mark]),
    styled("reset", ` ${main}`),
    styled("dim", more),
  );
}

function printSection({ title, rows, empty, more }: Section): void {
  printStyled("\n", styled("bold", title));
  for (const row of rows) printRow(row);
  if (rows.length === 0) print(`  ${empty}`);
  if (more) printStyled(styled("dim", `  … ${more.text}`));
}

/** Gives an explicit --since, because printing this scorecard resets "since you last looked". */
function fullListsCommand({ period: { since }, stream }: Scorecard): string {
  const from =
    since === null ? "all" : `${dateOf(Date.parse(since))}T${clockTime(since).slice(0, 5)}`;
  const scope = stream === null ? "" : ` --stream ${quote([stream])}`;
  return `millwright scorecard --markdown --since ${from}${scope}`;
}

function nextSteps({ needsYou, lookBack }: Scorecard): string[] {
  const [stopped] = needsYou.stopped;
  return [
    needsYou.lacksEngine ? "millwright start" : [],
    needsYou.paused ? "millwright resume" : [],
    needsYou.ballots.length + needsYou.vetoes.length > 0 ? "millwright ballots" : [],
    stopped ? `millwright show ${stopped.tasks[0]}` : [],
    lookBack === null ? [] : `millwright scorecard --since ${lookBack}`,
  ].flat();
}

export function printSheet(sheet: Sheet, hasNews: boolean): void {
  const { scope, verdict, needs, landed, gaps, tiles } = sheet;
  printStyled(styled("bold", verdict));
  printStyled(styled("dim", oneLine(scope)));
  if (needs.rows.length > 0) printSection(needs);
  if (hasNews) {
    printSection(landed);
    printSection(gaps);
    print("");
    for (const { label, value, notes } of tiles) {
      const aside = `  ${clip(oneLine(notes.join(" · ")), WIDTH / 2)}`.trimEnd();
      printStyled(styled("bold", label.padEnd(LABEL_WIDTH)), value, styled("dim", aside));
    }
  }
}

function printCard(card: Scorecard): void {
  const sheet = sheetOf(card);
  printSheet(sheet, !isQuiet(card));
  const isCutShort = [sheet.needs, sheet.landed, sheet.gaps].some(({ more }) => more);
  const steps = nextSteps(card);
  const ends = [
    ...(isCutShort ? [`Full lists: ${fullListsCommand(card)}`] : []),
    ...(steps.length > 0 ? [`Next: ${steps.join(" · ")}`] : []),
  ];
  if (ends.length > 0) print(`\n${ends.join("\n")}`);
}

/** A stream is shown whole, unless a period is given too. */
function periodFor(context: StoreContext, projectId: number, { since, stream }: Options): Period {
  if (since !== undefined || stream !== undefined)
    return periodNamed(since ?? "all", context.now());
  return sinceLook(lastLookMs(context.store, projectId), context.now());
}

export function scorecard(options: Options): Promise<void> {
  const { json, markdown, stream, since } = options;
  return withProject((context, projectId) => {
    const card = scorecardOf(context, projectId, periodFor(context, projectId, options), stream);
    if (json) return printJson(card);
    if (markdown) return print(scorecardMarkdown(card).trimEnd());
    printCard(card);
    const hasSeenAll = since === undefined && stream === undefined;
    if (hasSeenAll) operate(context, projectId, "markRead", { until: card.period.until });
  });
}
