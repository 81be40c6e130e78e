import { type Button, type Card, inRows } from "../../core/chat/card";
import { bullets, sections } from "../../core/markdown";
import { numberedTitle } from "../../core/tasks/numbers";
import { clip, listed, oneLine } from "../../core/text";
import type { TelegramSettings } from "../../engine/api/chat/connection";
import type { StoredCard } from "../../engine/api/chat/outbox";
import {
  type BallotView,
  factText,
  isPlain,
  outcomeOf,
  vetoEffect,
} from "../../engine/api/views/ballots";
import { type ProjectBallot, questionOf } from "../../engine/api/views/chat-news";
import type { StoreContext } from "../../engine/state/context";
import { tagFor } from "./wording";

const MAX_LISTED = 8;
const MAX_ITEM_LENGTH = 400;
const MAX_DIFF_LENGTH = 10_000;
const MAX_PAIRED_LABEL_LENGTH = 16;

function list(heading: string, items: readonly string[], max = MAX_LISTED): string {
  const shown = items.slice(0, max).map((text) => clip(oneLine(text), MAX_ITEM_LENGTH));
  const rest = items.length > max ? [`and ${items.length - max} more`] : [];
  return items.length > 0 ? `${heading}\n${bullets([...shown, ...rest])}` : "";
}

/** A phase ballot's facts list everything that approval permits, so they are never cut short. */
function factList({ facts, topic, question }: BallotView): string {
  const texts = facts
    .filter(({ diff }) => diff === undefined)
    .map(factText)
    .filter((text) => text !== question);
  return topic === "phase" ? bullets(texts) : list("Facts", texts);
}

/** A chat takes about a message a second, so a long diff is cut, and says so. */
function diffList({ facts, question }: BallotView): string {
  const parts = facts.flatMap(({ text, diff }) => {
    if (diff === undefined) return [];
    const quoted = diff.replaceAll(/^/gm, "│ ");
    return text === question ? quoted : `${text}\n${quoted}`;
  });
  const whole = sections(...parts);
  if (whole.length <= MAX_DIFF_LENGTH) return whole;
  const paths = facts.flatMap(({ path, diff }) => (diff && path) || []);
  return sections(
    clip(whole, MAX_DIFF_LENGTH),
    `⚠️ The diff is cut short here. It covers ${oneLine(listed(paths, 50))}. Before you answer, read it all in the editor or with "millwright ballots".`,
  );
}

function optionList({ colour, options }: BallotView): string {
  if (colour === "yellow" && options.every(isPlain)) return "";
  const lines = options.map(({ label, consequence, isRecommended, isReversible }, at) => {
    const traits = [
      colour === "yellow" && (at === 0 ? "went ahead" : "a veto"),
      colour === "red" && isRecommended && "recommended",
      !isReversible && "hard to undo",
    ].filter(Boolean);
    return `▸ ${label}${traits.length > 0 ? ` (${traits.join(", ")})` : ""}\n${consequence}`;
  });
  return lines.join("\n");
}

function vetoWindow(ballot: BallotView, closesAt: string, { timezone }: TelegramSettings): string {
  const end = new Date(closesAt).toLocaleString("en-GB", {
    timeZone: timezone,
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
  });
  const impact = ballot.fallout.map(({ id, title, because }) => `#${id} ${title}. ${because}`);
  return sections(
    list("Later work depends on it", impact),
    `${vetoEffect(ballot)} You have until ${end}. To give a reason, reply to this message. To keep it, do nothing.`,
  );
}

function buttonsOf({ id, colour, options }: BallotView): Button[][] {
  const buttons = options.map((option, at) => {
    const verb = colour === "yellow" && !isPlain(option) ? (at === 0 ? "Keep: " : "Veto: ") : "";
    const star = colour === "red" && option.isRecommended ? "★ " : "";
    return { label: star + verb + option.label, command: `vote ${id} ${option.id}` };
  });
  const areShort = buttons.every(({ label }) => label.length <= MAX_PAIRED_LABEL_LENGTH);
  return inRows(buttons, areShort ? 2 : 1);
}

export function ballotCard(
  store: StoreContext["store"],
  settings: TelegramSettings,
  ballot: ProjectBallot,
): Card {
  const { id, projectId, closesAt } = ballot;
  const tasks = ballot.tasks.map((task) => task.id);
  const tag = tagFor(store, projectId, tasks.slice(0, MAX_LISTED));
  const heading =
    closesAt === null
      ? `🔴 ${tag} · Work waits for your answer`
      : `🟡 ${tag} · Went ahead, open to veto`;
  const titles = ballot.tasks
    .slice(0, MAX_LISTED)
    .map((task) => numberedTitle(task.id, task.title));
  const text = sections(
    [heading, ...titles].join("\n"),
    `Ballot ${id}: ${ballot.question}`,
    factList(ballot),
    diffList(ballot),
    list("The architect's advice", ballot.advice),
    optionList(ballot),
    closesAt !== null && vetoWindow(ballot, closesAt, settings),
  );
  const about = { projectId, tasks, ballot: id };
  return { text, hasHeading: true, buttons: buttonsOf(ballot), about };
}

/** Replaces a ballot's card once it is closed, from any front end. */
export function closedBallotCard(
  store: StoreContext["store"],
  { about }: StoredCard,
  id: number,
): Card {
  const { projectId = 0, tasks = [] } = about;
  const tag = tagFor(store, projectId, tasks.slice(0, MAX_LISTED));
  const heading = `${tag} · Ballot ${id} is closed`;
  const text = sections(heading, questionOf(store, id), outcomeOf(store, id));
  return { text: clip(text, 2000), hasHeading: true };
}
