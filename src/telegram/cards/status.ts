// How a project stands: its queue, and its scorecard.
import { type Card, inRows } from "../../core/chat/card";
import { sections } from "../../core/markdown";
import { GLYPHS } from "../../core/scorecard/rows";
import type { Section } from "../../core/scorecard/sections";
import type { Scorecard } from "../../core/scorecard/shape";
import { isQuiet, sheetOf } from "../../core/scorecard/sheet";
import type { ChatProject } from "../../engine/api/chat/projects";
import { type QueueItem, queueOf } from "../../engine/api/views/queue";
import type { HomeContext } from "../../engine/state/context";
import { inChat, short } from "./wording";

const MAX_ROWS = 8;
const GROUPS = { needsYou: "Needs you", running: "Running", queued: "Queued" };

function group(title: string, items: readonly QueueItem[]): string {
  const rows = items.slice(0, MAX_ROWS).map(({ id, title: name, reason, activity }) => {
    const standing = reason ?? activity;
    return short(`#${id} ${name}`) + (standing === null ? "" : `\n     ${short(standing)}`);
  });
  const rest = items.length > MAX_ROWS ? [`and ${items.length - MAX_ROWS} more`] : [];
  return items.length > 0 ? [title, ...rows, ...rest].join("\n") : "";
}

/** Undefined for a project with nothing open, unless it is paused. */
export function queueCard(
  context: HomeContext,
  { id: projectId, name, paused }: ChatProject,
): Card | undefined {
  const open = queueOf(context, projectId).items.filter((item) => item.group !== "done");
  if (open.length === 0 && !paused) return undefined;
  const groups = Object.entries(GROUPS).map(([key, title]) => ({
    title,
    items: open.filter((item) => item.group === key),
  }));
  const tasks = groups.flatMap(({ items }) => items.slice(0, MAX_ROWS).map(({ id }) => id));
  const shows = tasks.slice(0, MAX_ROWS).map((id) => ({ label: `#${id}`, command: `show ${id}` }));
  return {
    text: sections(
      paused ? `${name} · Paused` : name,
      ...groups.map(({ title, items }) => group(title, items)),
    ),
    hasHeading: true,
    buttons: [
      ...inRows(shows, 4),
      ...(paused ? [[{ label: "Resume", command: "resume", projectId }]] : []),
    ],
    about: { projectId, tasks },
  };
}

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
