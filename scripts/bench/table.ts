// The figures as Markdown, laid out as Prettier would, ready for docs/contributing/performance.md.
import { execFileSync } from "node:child_process";
import { cpus, machine, totalmem, type } from "node:os";
import { type Figure, isMissed, type Unit } from "./figure";

const HEADINGS = ["Measure", "Millwright", "Baseline", "Ratio", "Target", "Result"];

function amount(value: number | undefined, unit: Unit): string {
  if (value === undefined) return "";
  if (unit === "count") return String(value);
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

function targetText({ target }: Figure): string {
  if (!target) return "";
  if ("exactly" in target) return String(target.exactly);
  if ("aboveRatio" in target) return `> ${target.aboveRatio}×`;
  return "ratio" in target ? `≤ ${target.ratio}×` : `≤ ${target.atMost}`;
}

function cellsOf(figure: Figure): string[] {
  const { title, unit, ours, baseline, target } = figure;
  const ratio = baseline === undefined ? "" : `${(ours / baseline).toFixed(2)}×`;
  const verdict = isMissed(figure) ? "**missed**" : "met";
  const amounts = [amount(ours, unit), amount(baseline, unit)];
  return [title, ...amounts, ratio, targetText(figure), target ? verdict : ""];
}

export function markdownTable(headings: string[], body: string[][]): string {
  const widths = headings.map((heading, column) =>
    Math.max(heading.length, ...body.map((cells) => cells[column]?.length ?? 0)),
  );
  const rule = widths.map((width) => "-".repeat(width));
  const padded = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0);
  const row = (cells: string[]): string => `| ${cells.map(padded).join(" | ")} |`;
  return [headings, rule, ...body].map(row).join("\n");
}

export function table(figures: Figure[]): string {
  return markdownTable(HEADINGS, figures.map(cellsOf));
}

export function hardware(): string {
  const cores = cpus();
  const memoryGb = Math.round(totalmem() / 2 ** 30);
  const git = execFileSync("git", ["version"], { encoding: "utf8" }).trim().replace("version ", "");
  const computer = `${cores.length} cores of ${cores[0]?.model}, ${memoryGb} GB`;
  return `Measured on ${computer}, ${type()} ${machine()}, Node ${process.versions.node}, ${git}.`;
}
