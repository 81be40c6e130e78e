import { dirname } from "node:path";
import { billingWords } from "../core/billing-words";
import { costText, spending } from "../core/capacity/cost";
import { originWords } from "../core/tasks/origin-words";
import type { TaskState } from "../core/tasks/task";
import { plural } from "../core/text";
import { roleTitle } from "../core/titles";
import { gateTitle } from "../core/verdicts/gate-titles";
import { proofLabel, proofWords, survivorLines } from "../core/verdicts/proof";
import { conclusionText } from "../core/workflows/conclusion";
import { ballotsToAnswer } from "../engine/api/views/ballots";
import { diffText } from "../engine/api/views/changes";
import { authorOf } from "../engine/api/views/discussion";
import { foldedGaps } from "../engine/api/views/evidence";
import {
  listTasks,
  recentTasks,
  showTask,
  type TaskDetail,
  type TaskSummary,
} from "../engine/api/views/tasks";
import { withProject } from "./context";
import { warnOfNoEngine } from "./engine-notice";
import {
  clockTime,
  indented,
  print,
  printError,
  printJson,
  printStyled,
  printWrapped,
  type Style,
  styled,
} from "./output";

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
  const { id, state, title, commit, activity, reason, next, resumesAt } = task;
  const branch = showsBranch && task.branch && `onto ${task.branch}`;
  const facts = [
    activity,
    proofLabel(task.proofVerdict),
    branch,
    ...originWords(task),
    commit?.slice(0, 7),
    ...spending(task),
  ]
    .filter(Boolean)
    .join(" · ");
  printStyled(
    styled("bold", `#${id} `.padEnd(6)),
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
    // A script must never get a part of the list for the whole.
    const { tasks, earlier } =
      all || json
        ? { tasks: listTasks(context, projectId, all), earlier: 0 }
        : recentTasks(context, projectId);
    warnOfNoEngine(context, projectId, json);
    if (json) return printJson(tasks);
    if (tasks.length === 0) print('No tasks yet. Add one with: millwright add "What to build"');
    if (earlier > 0)
      print(`${plural(earlier, "task")} finished earlier. See them with: millwright list --all`);
    const branchesDiffer = new Set(tasks.map(({ branch }) => branch)).size > 1;
    for (const task of tasks) printRow(task, branchesDiffer);
    if (ballotsToAnswer(context, projectId).length > 0)
      printError("See the open ballots and their options with: millwright ballots");
  });
}

function printHeading(heading: string, items: readonly unknown[]): void {
  if (items.length > 0) printStyled("\n", styled("bold", heading));
}

function pictureLines({ pictures = [] }: TaskDetail): string[] {
  const firsts = pictures.flatMap(({ title, stills: [still] }) =>
    still ? { title, ...still } : [],
  );
  const [first] = firsts;
  if (!first) return [];
  return [
    ...firsts.map(
      ({ title, before, after }) => `${title}\nBefore: ${before ?? "none"}\nAfter:  ${after}`,
    ),
    `The other views and the recordings are in ${dirname(first.after)}`,
  ];
}

/** Unlike `printList`, it keeps line breaks and does not wrap. */
function printSection(heading: string, lines: readonly string[]): void {
  printHeading(heading, lines);
  for (const text of lines) print(`  ${indented(text, 2)}`);
}

function printList(heading: string, items: readonly string[]): void {
  printHeading(heading, items);
  for (const text of items) printWrapped("  - ", text);
}

function printContract({ body, criteriaResults, allow, contractVersion }: TaskDetail): void {
  const version = contractVersion > 1 ? [`Edited: this is version ${contractVersion}.`] : [];
  printSection("Contract", version);
  printSection("Description", body ? [body] : []);
  printHeading("Criteria", criteriaResults);
  for (const { id, text, met, evidence } of criteriaResults) {
    const lead = `  ${id}. ${(met ? "met" : "not met").padEnd(9)}`;
    printWrapped(lead, text);
    printWrapped(" ".repeat(lead.length), evidence);
  }
  printSection("Allowed", allow);
}

function printWork(task: TaskDetail, gaps: string[]): void {
  const { report, detail, decisions, debts } = task;
  const summary = report?.summary && report.summary !== detail ? [report.summary] : [];
  printSection("The builder's summary", summary);
  printList("Proof", task.proof ? [proofWords(task.proof), ...survivorLines(task.proof)] : []);
  printList("Decisions", [
    ...decisions.map(
      ({ ballot, colour, question, outcome }) =>
        `Ballot ${ballot}, ${colour}: ${question} ${outcome}`,
    ),
    ...(report?.decisions ?? []).map(
      ({ question, choice }) => `The builder: ${question} ${choice}`,
    ),
  ]);
  printSection("Pictures", pictureLines(task));
  printList("Left to fix", debts);
  printList("Not verified", gaps);
}

function printDiscussion({ proceedings: { entries, warnings } }: TaskDetail): void {
  for (const entry of entries) {
    if (entry.kind === "message") printSection("You", [entry.text]);
    else
      for (const [at, { summary, fields, plan }] of entry.conclusions.entries())
        printSection(authorOf(entry, at), [plan?.trim() ?? conclusionText({ summary, ...fields })]);
  }
  printList("Take care", warnings);
}

/** One line for all the gates that passed in a round, and one for each other result. */
function printGates({ gates }: TaskDetail): void {
  printHeading("Gates", gates);
  for (const round of new Set(gates.map((gate) => gate.round))) {
    const own = gates.filter((gate) => gate.round === round);
    const lead = (outcome: string): string => `  Round ${round}  ${outcome.padEnd(6)}  `;
    const passes = new Set(own.filter(({ passed }) => passed).map(({ gate }) => gateTitle(gate)));
    if (passes.size > 0) printWrapped(lead("passed"), [...passes].join(", "));
    for (const { gate, outcome, summary } of own.filter(({ passed }) => !passed))
      printWrapped(lead(outcome), `${gateTitle(gate)}: ${summary}`);
  }
}

function printRecord({ sessions, history, ref }: TaskDetail): void {
  const sessionLines = sessions.map(
    ({ round, role, model, account, cost, routing }) =>
      `Round ${round}  ${roleTitle(role)}: ${model}, ${costText(cost)}, ${billingWords(account)}\n         ${routing}`,
  );
  const events = history.map(({ at, text }) => `${clockTime(at)}  ${text}`);
  printSection("Sessions", sessionLines);
  printSection("History", events);
  printSection("Its work", ref ? [`git show ${ref}`] : []);
}

export function show(id: number, { json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const task = showTask(context, projectId, id);
    warnOfNoEngine(context, projectId, json);
    if (json) return printJson(task);
    printRow(task, true);
    printSection("On the forge", [task.pullRequest?.url ?? [], task.issue?.url ?? []].flat());
    printSection("Taken back", task.undoneBy === null ? [] : [`Its revert is #${task.undoneBy}.`]);
    printSection("Why", task.detail ? [task.detail] : []);
    printContract(task);
    printSection("May read", task.reads);
    printDiscussion(task);
    printWork(task, foldedGaps(context.store, id));
    printGates(task);
    printRecord(task);
  });
}

export function diff(id: number): Promise<void> {
  return withProject(async (context, projectId) => {
    const text = await diffText(context, projectId, id);
    // Another program gets the patch as it is, so that it applies.
    if (!process.stdout.isTTY) return void process.stdout.write(text);
    const colours: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };
    for (const line of text.toString().trimEnd().split("\n"))
      printStyled(styled(colours[line.charAt(0)] ?? "reset", line));
  });
}
