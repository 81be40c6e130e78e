import { type Card, inRows } from "../../core/chat/card";
import { sections } from "../../core/markdown";
import { GLYPHS } from "../../core/scorecard/rows";
import type { Section } from "../../core/scorecard/sections";
import type { Scorecard } from "../../core/scorecard/shape";
import { sheetOf } from "../../core/scorecard/sheet";
import { isQuiet } from "../../core/scorecard/verdict";
import type { ChatProject } from "../../engine/api/chat/projects";
import { inChat, short } from "./wording";

function sectionText({ title, rows, empty, more }: Section): string {
  const lines = rows.map(({ mark, text, detail, aside }) => {
    const main = `${GLYPHS[mark]} ${short(text)}${aside === undefined ? "" : ` (${aside})`}`;
    return detail ? `${main}\n     ${short(inChat(detail))}` : main;
  });
  return [title, lines.length > 0 ? lines : empty, more ? `… ${more.text}` : []].flat().join("\n");
}

export function scorecardCard({ id: projectId }: ChatProject, card: Scorecard): Card {
  const { scope, verdict, needs, landed, gaps, tiles } = sheetOf(card);
  const { ballots, vetoes } = card.needsYou;
  const figures = tiles.map(({ label, value }) => `${label}: ${value}`).join("\n");
  const text = sections(
    `${verdict}\n${scope}`,
    needs.rows.length > 0 && sectionText(needs),
    !isQuiet(card) && sections(sectionText(landed), sectionText(gaps), figures),
  );
  const buttons = [
    ballots.length + vetoes.length > 0 ? { label: "Open ballots", command: "ballots" } : [],
    card.lookBack === null
      ? []
      : { label: "Look further back", command: `scorecard ${card.lookBack}`, projectId },
  ];
  return { text, hasHeading: true, buttons: inRows(buttons.flat(), 2), about: { projectId } };
}
