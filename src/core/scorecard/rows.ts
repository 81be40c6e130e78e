// The lines that a scorecard is written in. Each can open the evidence behind it.
import { numberedTitle } from "../tasks/numbers";
import { plural } from "../text";
import type { Scorecard } from "./shape";

/** Each differs in shape, so that colour is never the only signal. */
export const GLYPHS = {
  landed: "✓",
  undone: "↶",
  stopped: "✕",
  red: "◆",
  yellow: "▲",
  green: "●",
  gap: "?",
  plain: "·",
} as const;
export type Mark = keyof typeof GLYPHS;

/** A link target outside the scorecard. */
export type Place =
  | { kind: "task"; id: number }
  | { kind: "changes"; id: number }
  | { kind: "ballot"; id: number }
  | { kind: "queue" }
  | { kind: "dashboard" };

/** Its rows are made only when it is opened, since there may be thousands. */
export type Listing = { kind: "list"; title: string; rows: () => Row[] };

export type Row = {
  mark: Mark;
  text: string;
  detail?: string;
  /** The full notes, which `detail` joins and may truncate. */
  notes?: () => Row[];
  /** A few words at the end of the line. */
  aside?: string;
  /** Names the button of a row that asks for something. */
  action?: string;
  opens?: Place | Listing;
  /** An open debt, which can be queued from here. */
  debt?: number;
};

export function listing(title: string, rows: () => Row[]): Listing {
  return { kind: "list", title, rows };
}

export function taskName({ titles }: Scorecard, id: number): string {
  return numberedTitle(id, titles[id] ?? "").trim();
}

export function taskRow(card: Scorecard, id: number, more: Partial<Row> = {}): Row {
  return { mark: "plain", text: taskName(card, id), opens: { kind: "task", id }, ...more };
}

/** One task's page, or a list of several. */
export function aboutTasks(
  card: Scorecard,
  title: string,
  tasks: number[],
): Pick<Row, "aside" | "opens"> {
  const [id] = tasks;
  if (id === undefined) return {};
  if (tasks.length === 1) return { aside: `#${id}`, opens: { kind: "task", id } };
  const opens = listing(title, () => tasks.map((task) => taskRow(card, task)));
  return { aside: plural(tasks.length, "task"), opens };
}

/** Formats with thousands separators, without the memory that `Intl` takes. */
export function numeral(count: number): string {
  return String(count).replaceAll(/\B(?=(\d{3})+$)/g, ",");
}

export function linesText(added: number, removed: number): string {
  return `+${numeral(added)} −${numeral(removed)}`;
}
