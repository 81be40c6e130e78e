// Open debts and ideas. Both views are public JSON.
import { whyItWaits } from "../../../core/tasks/self-filed";
import type { BacklogItem } from "../../../store/backlog";
import type { Store } from "../../../store/store";
import { iso } from "../../state/dates";

export type DebtView = {
  id: number;
  text: string;
  detail: string;
  task: number | null;
  /** In ISO 8601. */
  at: string;
};

export function openDebts(store: Store, projectId: number): DebtView[] {
  return store.backlog.open(projectId, "debt").map(({ id, text, detail, fromTask, atMs }) => {
    return { id, text, detail, task: fromTask, at: iso(atMs) };
  });
}

/** `text` is its first line, and `task` its conversation once it is opened, or its queued task. */
export type IdeaView = DebtView & {
  /** Set for what a retrospective proposed. */
  proposal: {
    from: number | null;
    generation: number;
    target: "project" | "line";
    /** Why the auto-queue will never take it, and what a validator said of it last. */
    waitsBecause: string | null;
    verdict: string | null;
  } | null;
};

function proposalOf(store: Store, idea: BacklogItem): IdeaView["proposal"] {
  const { fromTask: from, generation, target, validatedBy } = idea;
  if (generation === 0) return null;
  const said = validatedBy === null ? undefined : store.conclusions.ofTask(validatedBy).at(-1);
  const verdict = said ? `${said.output.outcome}: ${said.output.summary}` : null;
  return { from, generation, target, waitsBecause: whyItWaits(idea) ?? null, verdict };
}

/** Newest first. An idea leaves the list when its plan is filed, or when it is dropped. */
export function openIdeas(store: Store, projectId: number): IdeaView[] {
  return store.backlog.unfinishedIdeas(projectId).map((idea) => {
    const { id, text, detail, queuedAs: task, atMs } = idea;
    return { id, text, detail, task, at: iso(atMs), proposal: proposalOf(store, idea) };
  });
}
