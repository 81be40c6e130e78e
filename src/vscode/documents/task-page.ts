// All that is known of one task, as Markdown, with what the operator must act on first.
import { costText } from "../../core/cost";
import { numbered } from "../../core/dispatch";
import { sections } from "../../core/prompt";
import { fenced, printable } from "../../core/text";
import type { TaskDetail } from "../../engine/views/tasks";
import { clockTime, literal, spending, standing, taskName } from "../text";
import { list, nextStep, part, table } from "./markdown";

function factsOf(task: TaskDetail): string {
  const facts = [
    task.workflow,
    task.size,
    ...spending(task),
    task.priority !== 0 && `priority ${task.priority}`,
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
  ].filter((fact) => fact !== false);
  return `**${literal(standing(task))}** · ${literal(facts.join(" · "))}`;
}

function gatesOf({ gates }: TaskDetail): string {
  const rows = gates.map(({ round, gate, outcome, summary }) => [
    String(round),
    gate,
    outcome,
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

export function taskPage(task: TaskDetail): string {
  const { reason, next, detail, report, ref } = task;
  const decisions = report?.decisions?.map(({ question, choice }) => `${question} ${choice}`);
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
    part("Not verified", list(report?.notVerified)),
    part("Decisions", list(decisions)),
    part("Description", literal(task.body)),
    part("Acceptance criteria", list(task.criteria)),
    part("Gates", gatesOf(task)),
    part("Sessions", sessionsOf(task)),
    part("History", table(["When", "What"], history)),
    part("Its work", ref ? `Kept in git as ${literal(ref)}.` : ""),
  );
}
