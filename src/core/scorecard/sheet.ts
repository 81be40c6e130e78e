// A scorecard in words, the same for the page, the terminal and Markdown.
import { plural } from "../text";
import { gapsSection, landedSection, needsSection, type Section } from "./sections";
import type { Scorecard } from "./shape";
import { type Tile, tilesOf } from "./tiles";

export type Sheet = {
  /** The project, the stream and the period. */
  scope: string;
  verdict: string;
  needs: Section;
  landed: Section;
  gaps: Section;
  tiles: Tile[];
};

export function sheetOf(card: Scorecard): Sheet {
  const { project, stream, period, underWay, verdict } = card;
  const scope = [
    project,
    stream === null ? [] : `Stream ${stream}`,
    period.name,
    underWay > 0 ? `${plural(underWay, "task")} still to come` : [],
  ];
  return {
    scope: scope.flat().join(" · "),
    verdict,
    needs: needsSection(card),
    landed: landedSection(card),
    gaps: gapsSection(card),
    tiles: tilesOf(card),
  };
}
