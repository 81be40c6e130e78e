// The messages that the bot sends on its own: ballots, summaries and delivery updates.
import type { DeliveryStatus } from "../core/chat/delivery";
import { stateWords } from "../core/tasks/state-words";
import type { TelegramSettings } from "../engine/api/chat/connection";
import { followDeliveries } from "../engine/api/chat/deliveries";
import { findCard, post, revise } from "../engine/api/chat/outbox";
import { projectOf } from "../engine/api/chat/projects";
import {
  allOpenBallots,
  ballotCards,
  isQuietAt,
  tellBallot,
  tellSummary,
} from "../engine/api/views/chat-news";
import { summaryOfTask, type TaskSummary } from "../engine/api/views/tasks";
import type { HomeContext } from "../engine/state/context";
import { ballotCard, closedBallotCard } from "./cards/ballot";
import { summaryCard } from "./cards/task";
import { inChat, tagFor } from "./cards/wording";

/** Only red ballots block work, so only they notify, and not during the quiet hours. */
export function announceNews(context: HomeContext, settings: TelegramSettings): void {
  const { store } = context;
  const open = new Map(allOpenBallots(context).map((ballot) => [ballot.id, ballot]));
  for (const card of ballotCards(store)) {
    const id = card.about.ballot ?? 0;
    const ballot = open.get(id);
    const now = ballot ? ballotCard(store, settings, ballot) : closedBallotCard(store, card, id);
    revise(context, card.id, now);
  }
  for (const ballot of open.values()) {
    const isSilent = ballot.colour === "yellow" || isQuietAt(settings, context.now());
    tellBallot(context, ballot.id, () =>
      post(context, { ...ballotCard(store, settings, ballot), isSilent }),
    );
  }
  tellSummary(context, settings, (news) => post(context, summaryCard(context, news)));
}

function deliveryWords(status: DeliveryStatus, task: TaskSummary): string {
  const reason = task.reason === null ? "" : ` ${task.reason} ${inChat(task.next ?? "")}`;
  const next =
    task.state === "cancelled"
      ? `"/retry ${task.id}" gives it a round with your message.`
      : "Send it again with /add, as a new task.";
  const words: Record<DeliveryStatus, string> = {
    inMidRun: "✅ Delivered. The session took your message while it worked.",
    inNewRound: "✅ Delivered. A new round began with your message.",
    missed: `⚠️ The session ended without taking your message. It is kept for the next round.${reason}`,
    overdue: `⚠️ No session has taken your message yet. It is kept until one does.${reason}`,
    lost: `❌ No session took your message, and the task ${stateWords(task)}. ${next}`,
  };
  return words[status];
}

/** A delivery edits the bot's reply. A delay, a loss or a late delivery gets a new message. */
export function announceDeliveries(context: HomeContext, settings: TelegramSettings): void {
  followDeliveries(context, ({ taskId, cardId, stage }, status) => {
    const tag = tagFor(context.store, projectOf(context.store, "task", taskId), [taskId]);
    const text = `${tag} · ${deliveryWords(status, summaryOfTask(context, taskId))}`;
    const isTaken = status === "inMidRun" || status === "inNewRound";
    const result = findCard(context.store, { id: cardId });
    if (isTaken) revise(context, cardId, { text });
    if (isTaken && stage === "sent") return;
    const isSilent = isTaken || isQuietAt(settings, context.now());
    post(context, { text, isSilent, about: result?.about, replyTo: result?.replyTo ?? undefined });
  });
}
