import { costText } from "../core/capacity/cost";
import type { TaskState } from "../core/tasks/task";
import { plural } from "../core/text";
import { ballotsToAnswer } from "../engine/api/views/ballots";
import { listTasks, type TaskSummary } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { indented, print, printError, printJson, printStyled, type Style, styled } from "./output";

const styles: Record<TaskState, Style> = {
  queued: "dim",
  running: "cyan",
  landing: "cyan",
  waiting: "yellow",
  done: "green",
  failed: "red",
  cancelled: "dim",
};

const MARGIN = 16;

function printUnder(text: string): void {
  print(" ".repeat(MARGIN) + indented(text, MARGIN));
}

export function printRow(task: TaskSummary, showsBranch = false): void {
  const { id, state, title, rounds, commit, activity, reason, next, resumesAt } = task;
  const spent = rounds > 0 ? [plural(rounds, "round"), costText(task.cost)] : [];
  const branch = showsBranch && task.branch && `onto ${task.branch}`;
  const facts = [activity, branch, commit?.slice(0, 7), ...spent].filter(Boolean).join(" · ");
  printStyled(
    styled("bold", `#${id}`.padEnd(6)),
    styled(styles[state], state.padEnd(10)),
    styled("reset", title),
    styled("dim", facts && `  ${facts}`),
  );
  if (reason) printUnder(reason);
  const when = resumesAt ? ` It resumes at ${new Date(resumesAt).toLocaleString()}.` : "";
  if (next && state !== "queued") printUnder(`Next: ${next}${when}`);
}

export function list({ json, all }: { json?: boolean; all?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const tasks = listTasks(context, projectId, all);
    if (json) return printJson(tasks);
    if (tasks.length === 0) print('No tasks yet. Add one with: millwright add "What to build"');
    const branchesDiffer = new Set(tasks.map(({ branch }) => branch)).size > 1;
    for (const task of tasks) printRow(task, branchesDiffer);
    if (ballotsToAnswer(context, projectId).length > 0)
      printError("See the open ballots and their options with: millwright ballots");
  });
}
