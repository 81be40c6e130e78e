// A scorecard to paste or to keep. Nothing can be clicked, so the rest of each list is folded in.
import { inertMarkdown, sections } from "../markdown";
import { GLYPHS, type Row } from "./rows";
import type { Section } from "./sections";
import type { Scorecard } from "./shape";
import { sheetOf } from "./sheet";

const MAX_LISTED = 500;

function capped(lines: string[]): string[] {
  const rest = lines.length > MAX_LISTED ? [`- and ${lines.length - MAX_LISTED} more`] : [];
  return [...lines.slice(0, MAX_LISTED), ...rest];
}

function bullet({ mark, text, detail, aside, notes }: Row): string {
  const end = aside ? ` (${aside})` : "";
  const glyph = mark === "plain" ? "" : GLYPHS[mark];
  const own = `- ${inertMarkdown(`${glyph} ${text}${end}${detail && !notes ? ` — ${detail}` : ""}`)}`;
  const nested = notes?.().map((note) => bullet({ ...note, mark: "plain" })) ?? [];
  return [own, ...capped(nested)].join("\n  ");
}

function folded({ opens }: NonNullable<Section["more"]>, shown: string[]): string {
  const rows = opens
    .rows()
    .map(bullet)
    .filter((line) => !shown.includes(line));
  return `<details><summary>${rows.length} more</summary>\n\n${capped(rows).join("\n")}\n\n</details>`;
}

function part({ title, rows, empty, more }: Section): string {
  const shown = rows.map(bullet);
  return sections(`## ${title}`, shown.join("\n") || empty, more ? folded(more, shown) : "");
}

export function scorecardMarkdown(card: Scorecard): string {
  const { scope, verdict, needs, landed, gaps, tiles } = sheetOf(card);
  const { since, until } = card.period;
  const minute = (iso: string): string => iso.slice(0, 16).replace("T", " ");
  const dates = `${since === null ? "Up" : minute(since)} to ${minute(until)} UTC`;
  const figures = tiles.map(
    ({ label, value, notes }) => `| ${label} | ${value} | ${inertMarkdown(notes.join(" · "))} |`,
  );
  const text = sections(
    `# ${verdict}`,
    `${inertMarkdown(scope)} · ${dates}`,
    part(needs),
    part(landed),
    part(gaps),
    "## Figures",
    ["| Figure | Value | Note |", "| :-- | :-- | :-- |", ...figures].join("\n"),
  );
  return `${text}\n`;
}
