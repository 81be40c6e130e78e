// All that is known of one task, as Markdown, with what the operator must act on first.
import { costText } from "../../core/cost";
import { numbered } from "../../core/dispatch";
import { sections } from "../../core/prompt";
import { fenced, printable } from "../../core/text";
import type { TaskDetail } from "../../engine/views/tasks";
import { clockTime, literal, spending, standing, taskName } from "../text";
import { list, nextStep, part, table } from "./markdown";
import { picturesText } from "./pictures";

const outcomeWords: Record<TaskDetail["gates"][number]["outcome"], string> = {
  passed: "Passed",
  failed: "Failed",
  asked: "Asked you",
  waived: "Waived",
  skipped: "Did not run",
};

function linkTo(what: string, link: TaskDetail["issue"]): string[] {
  return link ? [`[${what} ${link.number}](<${new URL(link.url).href}>)`] : [];
}

function factsOf(task: TaskDetail): string {
  const facts = [
    task.workflow,
    task.size,
    ...spending(task),
    task.priority !== 0 && `priority ${task.priority}`,
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
    task.contractVersion > 1 && `contract version ${task.contractVersion}`,
    task.undoneBy !== null && `undone by #${task.undoneBy}`,
  ].filter((fact) => fact !== false);
  const links = [linkTo("Pull request", task.pullRequest), linkTo("Issue", task.issue)].flat();
  return [`**${literal(standing(task))}**`, ...links, literal(facts.join(" · "))].join(" · ");
}

function criteriaOf({ criteriaResults }: TaskDetail): string {
  const rows = criteriaResults.map(({ text, met, evidence }) => [
    met ? "✓ Met" : "✗ Not met",
    text,
    evidence,
  ]);
  return table(["Result", "Criterion", "Evidence"], rows);
}

function decisionsOf({ decisions, report }: TaskDetail): string {
  const rows = decisions.map(({ ballot, colour, question, outcome }) => [
    `Ballot ${ballot}, ${colour}`,
    question,
    outcome,
  ]);
  const own = report?.decisions?.map(({ question, choice }) => ["The builder", question, choice]);
  return table(["By", "Question", "Outcome"], [...rows, ...(own ?? [])]);
}

function gatesOf({ gates }: TaskDetail): string {
  const rows = gates.map(({ round, gate, outcome, summary }) => [
    String(round),
    gate,
    outcomeWords[outcome],
    summary,
  ]);
  return table(["Round", "Gate", "Outcome", "Detail"], rows);
}

function sessionsOf({ sessions }: TaskDetail): string {
  const rows = sessions.map(({ round, role, model, account, cost, routing }) => [
    String(round),
    role,
    model ?? "",
    costText(cost),
    account ?? "",
    routing ?? "",
  ]);
  return table(["Round", "Role", "Model", "Cost", "Billed to", "Why this model"], rows);
}

export function taskPage(task: TaskDetail, gaps: readonly string[]): string {
  const { reason, next, detail, report, ref } = task;
  const history = task.history.map(({ at, text }) => [clockTime(at), text]);
  // An escalation's evidence is the builder's report, which has its own section.
  const evidence = detail && detail !== report?.summary ? fenced(printable(detail), "text") : "";
  return sections(
    `## ${literal(taskName(task))}`,
    factsOf(task),
    literal(reason ?? ""),
    next !== null && nextStep(next),
    part("Evidence", evidence),
    part("The builder's report", literal(report?.summary ?? "")),
    part("Pictures", picturesText(task.pictures)),
    part("Acceptance criteria", criteriaOf(task)),
    part("Not verified", list(gaps)),
    part("Decisions", decisionsOf(task)),
    part("Debts", list(task.debts)),
    part("Description", literal(task.body)),
    part("Permissions", list(task.allow)),
    part("Gates", gatesOf(task)),
    part("Sessions", sessionsOf(task)),
    part("History", table(["When", "What"], history)),
    part("Its work", ref ? `Kept in git as ${literal(ref)}.` : ""),
  );
}
