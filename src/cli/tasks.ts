// Tasks and ballots as text.
import { costText } from "../core/cost";
import type { TaskState } from "../core/task";
import { plural } from "../core/text";
import { openBallots } from "../engine/views/ballots";
import { listTasks, showTask, type TaskDetail, type TaskSummary } from "../engine/views/tasks";
import { withProject } from "./context";
import { clockTime, indented, print, printJson, printStyled, type Style, styled } from "./output";

type Options = { json?: boolean };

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

export function printRow(task: TaskSummary): void {
  const { id, state, title, rounds, commit, activity, reason, next, resumesAt } = task;
  const spent = rounds > 0 ? [plural(rounds, "round"), costText(task.cost)] : [];
  const facts = [activity, commit?.slice(0, 7), ...spent].filter(Boolean).join(" · ");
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

function printSection(heading: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  printStyled("\n", styled("bold", heading));
  for (const text of lines) print(`  ${indented(text, 2)}`);
}

function printDetail(task: TaskDetail): void {
  const { body, criteria, detail, report, gates, sessions, history, ref } = task;
  printRow(task);
  printSection("Why", detail ? [detail] : []);
  printSection("Description", body ? [body] : []);
  printSection(
    "Criteria",
    criteria.map((text, at) => `${at + 1}. ${text}`),
  );
  printSection(
    "The builder's summary",
    report?.summary && report.summary !== detail ? [report.summary] : [],
  );
  printSection(
    "Decisions",
    report?.decisions?.map(({ question, choice }) => `${question} ${choice}`) ?? [],
  );
  printSection("Not verified", report?.notVerified ?? []);
  printSection(
    "Gates",
    gates.map(
      ({ round, gate, outcome, summary }) =>
        `Round ${round}  ${outcome.padEnd(6)}  ${gate}: ${summary}`,
    ),
  );
  printSection(
    "Sessions",
    sessions.map(
      ({ round, role, model, account, cost, routing }) =>
        `Round ${round}  ${role}: ${model}, ${costText(cost)}, billed to ${account}\n         ${routing}`,
    ),
  );
  printSection(
    "History",
    history.map(({ at, text }) => `${clockTime(at)}  ${text}`),
  );
  printSection("Its work", ref ? [`git show ${ref}`] : []);
}

export function list({ json }: Options): Promise<void> {
  return withProject((line, projectId) => {
    const tasks = listTasks(line, projectId);
    if (json) return printJson(tasks);
    if (tasks.length === 0) print('No tasks yet. Add one with: millwright add "What to build"');
    for (const task of tasks) printRow(task);
  });
}

export function show(id: number, { json }: Options): Promise<void> {
  return withProject((line, projectId) =>
    (json ? printJson : printDetail)(showTask(line, projectId, id)),
  );
}

export function ballots({ json }: Options): Promise<void> {
  return withProject((line, projectId) => {
    const open = openBallots(line, projectId);
    if (json) return printJson(open);
    if (open.length === 0) print("Nothing to decide.");
    for (const { id, task, question, options } of open) {
      printStyled(styled("bold", `Ballot ${id}, for #${task}: ${question}`));
      for (const option of options)
        print(`  ${`millwright vote ${id} ${option.id}`.padEnd(30)} ${option.label}`);
    }
  });
}
