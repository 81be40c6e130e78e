// A task's discussion: the conclusions of its non-editing phases, and the replies. Public JSON.
import { bullets, fenced, inertMarkdown, section, sections } from "../../../core/markdown";
import type { Task } from "../../../core/tasks/task";
import { ballotOf } from "../../../core/tasks/wait";
import { type Conclusion, conclusionText, current } from "../../../core/workflows/conclusion";
import type { Store } from "../../../store/store";
import { latestPlan } from "../../work/flow/handover";

export type ConclusionView = Pick<Conclusion, "seat" | "model" | "lineage"> & {
  summary: string;
  fields: Record<string, unknown>;
  /** As Markdown, where the role plans. */
  plan: string | null;
};

/** One round of one phase, or something that the operator said. */
export type Entry =
  | {
      kind: "conclusions";
      phase: string;
      /** Set where an item, and not the task itself, ran the phase. */
      item: { task: number; title: string } | null;
      /** False once a later round of the phase has replaced it. */
      isCurrent: boolean;
      /** Several if the phase ran several models in parallel. */
      conclusions: ConclusionView[];
    }
  | { kind: "message"; text: string };

export type Discussion = {
  /** Oldest first. */
  entries: Entry[];
  warnings: string[];
  /** The latest plan, with the operator's edits. */
  plan: string | null;
  /** At an operator phase: its branches, and its ballot if any. "reply" takes a message. */
  choices: string[];
  ballot: number | null;
};

function viewOf({ seat, model, lineage, output }: Conclusion): ConclusionView {
  const { summary, plan, ...fields } = output;
  return { seat, model, lineage, summary, fields, plan: plan ?? null };
}

function roundsOf(store: Store, task: Task, isItem: boolean): { round: number; entry: Entry }[] {
  const all = store.conclusions.ofTask(task.id);
  const latest = new Set(current(all));
  const item = isItem ? { task: task.id, title: task.origin.item?.title ?? "" } : null;
  return all
    .filter(({ slot }) => slot === 0)
    .map((first) => {
      const { round, phase } = first;
      const conclusions = all.filter((one) => one.round === round).map(viewOf);
      return {
        round,
        entry: { kind: "conclusions", phase, item, isCurrent: latest.has(first), conclusions },
      };
    });
}

export function discussionOf(store: Store, task: Task): Discussion {
  const items = store.tasks.itemsOf(task.id);
  const said = store.messages.fromOperator(task.id);
  const turns = [
    ...roundsOf(store, task, false),
    ...items.flatMap((item) =>
      roundsOf(store, item, true).map(({ entry }) => ({ round: item.origin.afterRound, entry })),
    ),
    ...said.map(({ round, text }) => ({ round, entry: { kind: "message", text } as const })),
  ];
  const isTalk = turns.length > said.length || task.wait?.choices !== undefined;
  return {
    // Messages to a builder alone do not make a discussion. They are in the task's history.
    entries: !isTalk ? [] : turns.toSorted((a, b) => a.round - b.round).map(({ entry }) => entry),
    warnings: [...new Set([task, ...items].flatMap(({ progress }) => progress.warnings))],
    plan: latestPlan(store, task.id)?.output.plan ?? null,
    choices: task.wait?.choices ?? [],
    ballot: ballotOf(task.wait) ?? null,
  };
}

/** Labels a conclusion. Parallel ones get the numbers that the next phase's prompt gave them. */
export function authorOf(entry: Entry & { kind: "conclusions" }, at: number): string {
  const { seat, model } = entry.conclusions[at] ?? {};
  const which = seat ?? (entry.conclusions.length > 1 && `number ${at + 1}`);
  return [entry.phase, entry.item?.title, which, model ?? "your edit"].filter(Boolean).join(", ");
}

function entryMarkdown(entry: Entry): string {
  if (entry.kind === "message") return section("You", fenced(entry.text));
  const parts = entry.conclusions.map(({ summary, fields, plan }, at) => {
    const text =
      plan === null ? conclusionText({ summary, ...fields }, true) : fenced(plan, "markdown");
    return section(inertMarkdown(authorOf(entry, at)), text);
  });
  return sections(...parts);
}

export function discussionMarkdown(
  { id, title }: Pick<Task, "id" | "title">,
  { entries, warnings }: Discussion,
): string {
  return sections(
    `# Task ${id}: ${inertMarkdown(title)}`,
    section("Take care", bullets(warnings.map(inertMarkdown))),
    ...entries.map(entryMarkdown),
  );
}
