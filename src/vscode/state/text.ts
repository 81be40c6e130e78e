// Text from users and agents, made safe for each place where the editor would give it a meaning.
import { numberedTitle } from "../../core/tasks/numbers";
import { clip, oneLine, printable } from "../../core/text";
import type { TaskSummary } from "../../engine/api/views/tasks";

const WORD_JOINER = "\u2060";
const NO_BREAK_SPACE = "\u00a0";
const MAX_LINE_LENGTH = 600;

/**
 * One line for a notification, quick pick or tab. These render `$(name)` as an icon and
 * `[text](command:…)` as a link, which has no escape, so an invisible character breaks both.
 */
export function inert(text: string, max = MAX_LINE_LENGTH): string {
  return clip(oneLine(text), max).replaceAll(/(?<=[$\]])(?=\()/g, WORD_JOINER);
}

/** Markdown that renders as exactly this text, with its line breaks and indents. */
export function literal(text: string): string {
  return printable(text)
    .trim()
    .replaceAll(/[!-/:-@[-`{-~]/g, "\\$&")
    .replaceAll(/^[ \t]+/gm, (indent) => NO_BREAK_SPACE.repeat(indent.length))
    .replaceAll("\n", "  \n");
}

/** Such as "#12 Title". An item uses its own name, as its full title starts with its parent's. */
export function taskName(
  task: Pick<TaskSummary, "id" | "title"> & { item?: string | null },
): string {
  return numberedTitle(task.id, task.item ? oneLine(task.item) : task.title);
}

/** Such as "1 to answer" and "2 open to veto". */
export function ballotCounts(refs: readonly { ballot: { colour: string } }[]): string[] {
  const reds = refs.filter(({ ballot }) => ballot.colour === "red").length;
  const yellows = refs.length - reds;
  const counts = [reds > 0 && `${reds} to answer`, yellows > 0 && `${yellows} open to veto`];
  return counts.filter((count) => count !== false);
}

/** It has begun and is back in the queue, as after a pause. */
export function isPartDone({ state, rounds }: TaskSummary): boolean {
  return state === "queued" && rounds > 0;
}

export function standing(task: TaskSummary): string {
  switch (task.state) {
    case "running":
    case "landing":
      return task.activity ?? "Running";
    case "waiting":
      return task.resumesAt ? `Resumes at ${clockTime(task.resumesAt)}` : "Waiting";
    case "done":
      if (task.submitted?.checkOnly) return "Passed, and not landed";
      return task.commit === null ? "Finished" : `Landed as ${task.commit.slice(0, 7)}`;
    case "queued":
      return isPartDone(task) ? `Part done, round ${task.rounds}` : "Queued";
    case "failed":
      return "Failed";
    case "cancelled":
      return "Cancelled";
  }
}

/** With the date too, unless it is today. */
export function clockTime(iso: string): string {
  const time = new Date(iso);
  const isToday = time.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return time.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

export function quittingText(goesOn: boolean): string {
  return goesOn
    ? "Work goes on in the background after you quit the editor."
    : "Quitting the editor stops new work from starting.";
}
