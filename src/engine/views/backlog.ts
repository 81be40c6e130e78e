// `DebtView` is the CLI's JSON, and so is public.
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
  return store.backlog.open(projectId).map(({ id, text, detail, fromTask, atMs }) => {
    return { id, text, detail, task: fromTask, at: new Date(atMs).toISOString() };
  });
}
