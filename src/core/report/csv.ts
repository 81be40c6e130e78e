// A report's tasks as RFC 4180 CSV. The columns are public: add to them, and rename none.
import { billedUsd, type Cost, totalCost } from "../capacity/cost";
import { printable } from "../text";
import {
  isAttempt,
  resultOf,
  sessionsSince,
  type TaskFact,
  timeToLandMs,
  tokenCount,
} from "./figures";

const COLUMNS = [
  "id",
  "project",
  "title",
  "state",
  "result",
  "added_at",
  "landed_at",
  "seconds_to_land",
  "commit",
  "attempts",
  "models",
  "channels",
  "billed_usd",
  "api_price_equivalent_usd",
  "cost_basis",
  "sessions_of_unknown_cost",
  "tokens_in",
  "tokens_out",
  "sessions_of_unknown_tokens",
] as const;

type Cell = string | number | null;
type Iso = (atMs: number) => string;

/** Some spreadsheets trim a cell before they look for a formula. */
const LOOKS_LIKE_FORMULA = /^(\t|\s*[=+\-@])/;
/** Some split at a semicolon or a tab too, which would start a new cell in mid-title. */
const NEEDS_QUOTES = /[",;\t\n]/;

function cellText(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const plain = printable(cell);
  const text = LOOKS_LIKE_FORMULA.test(plain) ? `'${plain}` : plain;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function basisOf({ usd, isEstimate, unknownSessions }: Cost): string {
  if (unknownSessions === 0) return isEstimate ? "estimated" : "known";
  if (usd === 0) return "unknown";
  return isEstimate ? "estimated and partly unknown" : "partly unknown";
}

/** A zero next to unknown costs is left out, since it would be a guess. */
function knownPart(amount: number, unknownSessions: number): number | null {
  return amount === 0 && unknownSessions > 0 ? null : amount;
}

const distinct = (names: readonly string[]): string => [...new Set(names)].join(", ");

function cellsOf(task: TaskFact, sinceMs: number, iso: Iso): Cell[] {
  const sessions = sessionsSince(task, sinceMs);
  const attempts = sessions.filter(isAttempt);
  const cost = totalCost(sessions);
  const tokens = tokenCount(sessions);
  const hasLanded = task.commit !== null;
  const cells: Record<(typeof COLUMNS)[number], Cell> = {
    id: task.id,
    project: task.project,
    title: task.title,
    state: task.state,
    result: resultOf(task),
    added_at: iso(task.createdAtMs),
    landed_at: hasLanded ? iso(task.changedAtMs) : null,
    seconds_to_land: hasLanded ? Math.round(timeToLandMs(task) / 1000) : null,
    commit: task.commit,
    attempts: attempts.length,
    models: distinct(attempts.map(({ model }) => model)),
    channels: distinct(sessions.map(({ channel }) => channel)),
    billed_usd: knownPart(billedUsd(cost), cost.unknownSessions),
    api_price_equivalent_usd: knownPart(cost.equivalentUsd, cost.unknownSessions),
    cost_basis: basisOf(cost),
    sessions_of_unknown_cost: cost.unknownSessions,
    tokens_in: knownPart(tokens.input, tokens.unknownSessions),
    tokens_out: knownPart(tokens.output, tokens.unknownSessions),
    sessions_of_unknown_tokens: tokens.unknownSessions,
  };
  return COLUMNS.map((column) => cells[column]);
}

/** Only the period's sessions count, so that the columns add up to the report's totals. */
export function tasksCsv(tasks: readonly TaskFact[], sinceMs: number, iso: Iso): string {
  const rows = [COLUMNS, ...tasks.map((task) => cellsOf(task, sinceMs, iso))];
  return rows.map((cells) => `${cells.map(cellText).join(",")}\r\n`).join("");
}
