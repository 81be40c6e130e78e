// Sessions, their live logs, and the feed of events.
import { existsSync } from "node:fs";
import { isChore } from "../../../core/tasks/numbers";
import type { Activity } from "../../../core/workflows/session";
import { followActivity } from "../../../sessions/activity-log";
import type { Event } from "../../../store/events";
import { executorOf } from "../../runs/executors";
import { type HomeContext, sessionFolder, type StoreContext } from "../../state/context";
import { worktreePath } from "../../worktrees/pool";

export type SessionView = {
  id: number;
  /** Null for set-up and checks. */
  role: string | null;
  model: string | null;
  account: string | null;
  activity: string;
  isOpen: boolean;
  /** The worktree that it runs in, while it is open on this machine. */
  folder: string | null;
  isOnWorker: boolean;
};

export function sessionsOf(context: HomeContext, taskId: number): SessionView[] {
  const { sessions, projects, worktrees } = context.store;
  return sessions
    .ofTask(taskId)
    .map(({ id, role, model, account, activity, endedAtMs, projectId, worktreeId }) => {
      const isOpen = endedAtMs === null;
      const isOnWorker = isOpen && !executorOf(context, { id }).isOnThisMachine;
      const folder =
        isOpen && !isOnWorker
          ? worktreePath(context, projects.get(projectId), worktrees.get(worktreeId))
          : null;
      return { id, role, model, account, activity, isOpen, folder, isOnWorker };
    });
}

export type AgentAtWork = SessionView & { taskId: number };

/** A project's open agent sessions. Set-up, checks and the engine's own tasks are not among them. */
export function agentsAtWork(context: HomeContext, projectId: number): AgentAtWork[] {
  return context.store.read(() =>
    context.store.sessions.open().flatMap((open) => {
      const { taskId } = open;
      if (open.projectId !== projectId || open.role === null || taskId === null) return [];
      const task = context.store.tasks.get(taskId);
      if (task.isAdvisory || isChore(task)) return [];
      const session = sessionsOf(context, taskId).find(({ id }) => id === open.id);
      return session ? { ...session, taskId } : [];
    }),
  );
}

/** Replays a session's log and follows it to its end. */
export async function followSession(
  context: Pick<HomeContext, "home" | "now" | "store">,
  sessionId: number,
  onActivity: (activity: Activity) => void,
  signal: AbortSignal,
): Promise<void> {
  const folder = sessionFolder(context, sessionId);
  const isOpen = context.store.sessions.open().some(({ id }) => id === sessionId);
  if (isOpen || existsSync(folder)) return followActivity(folder, onActivity, signal);
  onActivity({
    atMs: context.now(),
    kind: "notice",
    text: "This session's log is past its retention.",
  });
}

/** Each call returns the events since the one before, starting from now. */
export function eventFeed(context: StoreContext): () => Event[] {
  let latestId = context.store.events.latestId();
  return () => {
    const events = context.store.events.after(latestId);
    latestId = events.at(-1)?.id ?? latestId;
    return events;
  };
}

/** Names the session in an editor terminal's environment, where a restarted extension finds it again. */
export const TERMINAL_MARK = "MILLWRIGHT_TERMINAL_FOR";
