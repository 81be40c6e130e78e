import { billingWords } from "../core/billing-words";
import { costText } from "../core/capacity/cost";
import { inRows } from "../core/chat/card";
import { bullets, sections } from "../core/markdown";
import { isQuiet } from "../core/scorecard/sheet";
import { projectName, projectOf, remember } from "../engine/api/chat/projects";
import { operate } from "../engine/api/commands/table";
import { allOpenBallots } from "../engine/api/views/chat-news";
import { budgetText, channelLines, quotaOf } from "../engine/api/views/quota";
import { lastLookMs, periodNamed, scorecardOf, sinceLook } from "../engine/api/views/scorecard";
import { filesInInbox } from "../engine/state/attachments";
import { ballotCard } from "./cards/ballot";
import { queueCard, scorecardCard } from "./cards/status";
import { taskCard } from "./cards/task";
import { inChat } from "./cards/wording";
import { destination, projectsFor, subjectOf, type Turn } from "./turn";

const MAX_FILES = 20;

export function status(turn: Turn, argument: string): void {
  const cards = projectsFor(turn, argument).flatMap(
    (project) => queueCard(turn.context, project) ?? [],
  );
  for (const card of cards) turn.answer(card);
  if (cards.length === 0)
    turn.answer({ text: "Nothing is queued or running. /add queues a task." });
}

export function show(turn: Turn, argument: string): void {
  const { id } = subjectOf(turn, "task", argument);
  turn.answer(taskCard(turn.context, projectOf(turn.context.store, "task", id), id));
}

export function ballots(turn: Turn): void {
  const open = allOpenBallots(turn.context);
  for (const ballot of open) turn.answer(ballotCard(turn.context.store, turn.settings, ballot));
  if (open.length === 0) turn.answer({ text: "Nothing to decide." });
}

const PERIOD_AT_END = /(?:^|\s)(all|\d+[hd]|\d{4}-\d\d-\d\d)\s*$/i;

/** As in the CLI, showing it without a period resets "since you last looked". */
export function scorecard(turn: Turn, argument: string): void {
  const { context } = turn;
  const [, since] = PERIOD_AT_END.exec(argument) ?? [];
  const all = projectsFor(turn, argument.replace(PERIOD_AT_END, "")).map((project) => {
    const period = since
      ? periodNamed(since, context.now())
      : sinceLook(lastLookMs(context.store, project.id), context.now());
    return { project, card: scorecardOf(context, project.id, period) };
  });
  const eventful = all.filter(
    ({ card }) =>
      !isQuiet(card) || card.needsYou.stopped.length > 0 || card.needsYou.ballots.length > 0,
  );
  for (const { project, card } of eventful.length > 0 ? eventful : all) {
    turn.answer(scorecardCard(project, card));
    if (!since) operate(context, project.id, "markRead", { until: card.period.until });
  }
}

export function quota(turn: Turn): void {
  const view = quotaOf(turn.context);
  const channels = view.channels.map((channel) => {
    const lines = channelLines(channel, turn.context.now());
    return [`${channel.name}, ${billingWords(channel.account)}`, ...lines].join("\n");
  });
  const total = `Today in all: ${costText(view.today)}\n${budgetText(view)}`;
  turn.answer({ text: inChat(sections("Quota", ...channels, total)), hasHeading: true });
}

export function files(turn: Turn, argument: string): void {
  const named =
    argument.trim() === "" ? destination(turn, "")?.projectId : projectsFor(turn, argument)[0]?.id;
  if (named === undefined) return;
  const inbox = filesInInbox(turn.context, named);
  const rest = inbox.length > MAX_FILES ? [`and ${inbox.length - MAX_FILES} older`] : [];
  const text = sections(
    `The inbox of ${projectName(turn.context.store, named)}`,
    bullets([...inbox.slice(0, MAX_FILES), ...rest]),
    inbox.length > 0
      ? '"/attach 12 NAME" gives one to task 12.'
      : "It is empty. Send a photo or a file.",
  );
  turn.answer({ text, hasHeading: true, about: { projectId: named } });
}

export function project(turn: Turn, argument: string): void {
  const projects = projectsFor(turn, argument);
  const [only, another] = projects;
  if (only && !another) {
    remember(turn.context.store, only.id);
    const text = `Messages now go to ${only.name}.`;
    return void turn.answer({ text, about: { projectId: only.id } });
  }
  const buttons = projects.map(({ id, name, isCurrent }) => ({
    label: isCurrent ? `✓ ${name}` : name,
    command: "project",
    projectId: id,
  }));
  turn.answer({ text: "Where should messages with no prefix go?", buttons: inRows(buttons, 2) });
}
