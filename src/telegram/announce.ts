// Everything that the bot says unasked.
import type { Fate } from "../core/chat/delivery";
import { stateWords } from "../core/tasks/state-words";
import type { TelegramSettings } from "../engine/api/chat/connection";
import { followDeliveries } from "../engine/api/chat/deliveries";
import { allOpenBallots, ballotCards, isQuietAt, tellBallot, tellSummary } from "../engine/api/views/chat-news";
import { findCard, post, revise } from "../engine/api/chat/outbox";
import { projectOf } from "../engine/api/chat/projects";
import type { Line } from "../engine/state/context";
import { summaryOfTask, type TaskSummary } from "../engine/api/views/tasks";
import { ballotCard, closedBallotCard } from "./cards/ballot";
import { summaryCard } from "./cards/summary";
import { inChat, tagFor } from "./cards/wording";

/** Only a red ballot stops work, so only that rings, and not in the quiet hours. */
export function announceNews(line: Line, settings: TelegramSettings): void {
  const open = new Map(allOpenBallots(line).map((ballot) => [ballot.id, ballot]));
  for (const card of ballotCards(line)) {
    const id = card.about.ballot ?? 0;
    const ballot = open.get(id);
    revise(
      line,
      card.id,
      ballot ? ballotCard(line, settings, ballot) : closedBallotCard(line, card, id),
    );
  }
  for (const ballot of open.values()) {
    const isSilent = ballot.colour === "yellow" || isQuietAt(settings, line.now());
    tellBallot(line, ballot.id, () =>
      post(line, { ...ballotCard(line, settings, ballot), isSilent }),
    );
  }
  tellSummary(line, settings, (news) => post(line, summaryCard(line, news)));
}

function fateWords(fate: Fate, task: TaskSummary): string {
  const holdUp = task.reason === null ? "" : ` ${task.reason} ${inChat(task.next ?? "")}`;
  const wayOn =
    task.state === "cancelled"
      ? `"/retry ${task.id}" gives it a round with your message.`
      : "Send it again with /add, as a new task.";
  const words: Record<Fate, string> = {
    inMidRun: "✅ Delivered. The session took your message while it worked.",
    inNewRound: "✅ Delivered. A new round began with your message.",
    missed: `⚠️ The session ended without taking your message. It is kept for the next round.${holdUp}`,
    overdue: `⚠️ No session has taken your message yet. It is kept until one does.${holdUp}`,
    lost: `❌ No session took your message, and the task ${stateWords(task)}. ${wayOn}`,
  };
  return words[fate];
}

/** Good news changes the receipt. Bad news, and the good news that follows it, is a message of its own. */
export function announceDeliveries(line: Line, settings: TelegramSettings): void {
  followDeliveries(line, ({ taskId, cardId, stage }, fate) => {
    const tag = tagFor(line, projectOf(line, "task", taskId), [taskId]);
    const text = `${tag} · ${fateWords(fate, summaryOfTask(line, taskId))}`;
    const isTaken = fate === "inMidRun" || fate === "inNewRound";
    const receipt = findCard(line, { id: cardId });
    if (isTaken) revise(line, cardId, { text });
    if (isTaken && stage === "sent") return;
    const isSilent = isTaken || isQuietAt(settings, line.now());
    post(line, { text, isSilent, about: receipt?.about, replyTo: receipt?.replyTo ?? undefined });
  });
}
