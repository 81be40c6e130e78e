// These are the CLI's JSON, and so are public.
import type { Line } from "../line";

export type DebtView = {
  id: number;
  text: string;
  detail: string;
  /** The task that left it. */
  task: number | null;
  /** In ISO 8601. */
  at: string;
};

export function openDebts({ store }: Line, projectId: number): DebtView[] {
  return store.backlog.open(projectId, "debt").map(({ id, text, detail, fromTask, atMs }) => {
    return { id, text, detail, task: fromTask, at: new Date(atMs).toISOString() };
  });
}

export type IdeaView = {
  id: number;
  /** Its first line. */
  text: string;
  detail: string;
  /** Its conversation, once it has been opened. */
  task: number | null;
  at: string;
};

/** Newest first. An idea leaves the list when its plan is filed, or when it is dropped. */
export function openIdeas({ store }: Line, projectId: number): IdeaView[] {
  return store.backlog.unfinishedIdeas(projectId).map(({ id, text, detail, queuedAs, atMs }) => {
    return { id, text, detail, task: queuedAs, at: new Date(atMs).toISOString() };
  });
}
