// What has yet to be announced in the chat. It is derived from the store, so a restart loses none.
import type { TelegramSettings } from "../../../config/telegram";
import { isQuiet, summaryIsDue } from "../../../core/chat/batching";
import type { Task } from "../../../core/tasks/task";
import { ballotOf, needsOperator } from "../../../core/tasks/wait";
import { DAY_MS } from "../../../core/time";
import type { StoredCard } from "../../../store/chat";
import type { Store } from "../../../store/store";
import type { HomeContext, StoreContext } from "../../state/context";
import { TOLD } from "../chat/apply-once";
import { ballotsToAnswer, type BallotView, openBallots } from "./ballots";
import { workIsDueWithin } from "./work-due";

/** `asked` means that the task's red ballot was sent silently, during the quiet hours. */
export type News = {
  kind: "done" | "blocked" | "asked";
  key: string;
  projectId: number;
  taskId: number;
  atMs: number;
};

export type ProjectBallot = BallotView & { projectId: number };

const POLL_MS = 5000;

export function isQuietAt({ quietHours, timezone }: TelegramSettings, atMs: number): boolean {
  if (!quietHours) return false;
  const time = new Date(atMs).toLocaleTimeString("en-GB", { timeZone: timezone, hourCycle: "h23" });
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return isQuiet(quietHours, hour * 60 + minute);
}

/** A cheap key that changes whenever there may be something to announce. */
export function newsStamp(context: StoreContext): string {
  return [context.store.events.latestId(), Math.floor(context.now() / POLL_MS)].join(" ");
}

export function allOpenBallots(context: StoreContext): ProjectBallot[] {
  return context.store.projects
    .all()
    .flatMap(({ id }) => openBallots(context, id).map((ballot) => ({ ...ballot, projectId: id })));
}

export function ballotCards(store: Store): StoredCard[] {
  return store.chat.cards.ofBallots();
}

export function questionOf(store: Store, ballotId: number): string {
  return store.ballots.get(ballotId).question;
}

/** A counter that tells one stop of the task from the next. */
export function attemptOf(store: Store, taskId: number): number {
  return store.tasks.get(taskId).progress.attempt;
}

/** Calls `tell` unless it has been called for this ballot before. */
export function tellBallot(context: StoreContext, id: number, tell: () => void): void {
  const key = `${TOLD}ballot ${id}`;
  if (context.store.chat.isMarked(key)) return;
  context.store.transaction(() => {
    context.store.chat.mark(key, context.now());
    tell();
  });
}

/** Keyed by the wait's event, so the same reason is announced again after a retry, but not a wake. */
function blockedNews(store: Store, { id, projectId, wait, changedAtMs }: Task): News[] {
  if (!wait || !needsOperator(wait) || ballotOf(wait) !== undefined) return [];
  const opening = wait.because.slice(0, 100);
  const event = store.events.ofTask(id).findLast(({ text }) => text.startsWith(opening));
  const key = `${TOLD}blocked ${id} ${event?.id ?? opening}`;
  return [{ kind: "blocked", key, projectId, taskId: id, atMs: changedAtMs }];
}

function newsOf(context: StoreContext, settings: TelegramSettings, projectId: number): News[] {
  const { chat, tasks } = context.store;
  const asked = ballotsToAnswer(context, projectId)
    .filter(({ colour, openedAtMs }) => colour === "red" && isQuietAt(settings, openedAtMs))
    .flatMap(({ id, tasks: stopped, openedAtMs: atMs }) =>
      stopped.map((taskId): News => {
        return { kind: "asked", key: `${TOLD}asked ${id}`, projectId, taskId, atMs };
      }),
    );
  const done = chat
    .doneSince(projectId, chat.link().newsSinceMs)
    .map((taskId) => ({ taskId, key: `${TOLD}done ${taskId}` }))
    .filter(({ key }) => !chat.isMarked(key))
    .map((one): News => {
      return { ...one, kind: "done", projectId, atMs: tasks.get(one.taskId).changedAtMs };
    });
  return [...asked, ...done];
}

/** If a summary is due, calls `tell` with its news, in the transaction that marks it announced. */
export function tellSummary(
  context: HomeContext,
  settings: TelegramSettings,
  tell: (news: News[]) => void,
): void {
  const { chat, projects, tasks } = context.store;
  const nowMs = context.now();
  const news = [
    ...tasks.open().flatMap((task) => blockedNews(context.store, task)),
    ...projects.all().flatMap(({ id }) => newsOf(context, settings, id)),
  ].filter(({ key }) => !chat.isMarked(key));
  const isIdle = (): boolean => !workIsDueWithin(context, 0);
  const moment = { nowMs, batchMs: settings.batch, isQuiet: isQuietAt(settings, nowMs), isIdle };
  if (!summaryIsDue(news, moment)) return;
  context.store.transaction(() => {
    for (const { key } of news) chat.mark(key, nowMs);
    // A day's margin, for a clock that is set back.
    chat.updateLink({ newsSinceMs: Math.max(chat.link().newsSinceMs, nowMs - DAY_MS) });
    tell(news);
  });
}
