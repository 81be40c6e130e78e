// A scorecard to paste or to keep. Nothing can be clicked, so the full lists follow it, folded.
import { sections } from "../prompt";
import { inertMarkdown } from "../text";
import { GLYPHS, type Row } from "./rows";
import type { Section } from "./sections";
import type { Scorecard } from "./shape";
import { sheetOf } from "./sheet";

const MOST_LISTED = 500;

function bullet({ mark, text, detail, aside }: Row): string {
  const end = aside ? ` (${aside})` : "";
  return `- ${inertMarkdown(`${GLYPHS[mark]} ${text}${end}${detail ? ` — ${detail}` : ""}`)}`;
}

function folded({ text, opens }: NonNullable<Section["more"]>): string {
  const rows = opens.rows();
  const rest = rows.length > MOST_LISTED ? [`- and ${rows.length - MOST_LISTED} more`] : [];
  const list = [...rows.slice(0, MOST_LISTED).map(bullet), ...rest].join("\n");
  return `<details><summary>${text}</summary>\n\n${list}\n\n</details>`;
}

function part({ title, rows, empty, more }: Section): string {
  return sections(`## ${title}`, rows.map(bullet).join("\n") || empty, more ? folded(more) : "");
}

export function scorecardMarkdown(card: Scorecard): string {
  const { scope, verdict, needs, landed, gaps, tiles } = sheetOf(card);
  const { since, until } = card.period;
  const minute = (iso: string): string => iso.slice(0, 16).replace("T", " ");
  const dates = `${since === null ? "Up" : minute(since)} to ${minute(until)} UTC`;
  const figures = tiles.map(
    ({ label, value, notes }) =>
      `| ${[label, value, notes.join(" · ")].map(inertMarkdown).join(" | ")} |`,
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
