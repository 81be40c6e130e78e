// All that is known of one task, as Markdown, with what the operator must act on first.
import { costText } from "../../core/cost";
import { numbered } from "../../core/dispatch";
import { bullets, section, sections } from "../../core/prompt";
import { fenced, oneLine, printable } from "../../core/text";
import type { TaskDetail } from "../../engine/views/tasks";
import { clockTime, literal, spending, standing, taskName } from "../text";

export function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const cells = rows.map((row) => row.map((text) => literal(oneLine(text))));
  const lines = [headings, headings.map(() => ":--"), ...cells];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}

function list(items: readonly string[] = []): string {
  return bullets(items.map((text) => literal(oneLine(text))));
}

function factsOf(task: TaskDetail): string {
  const facts = [
    task.workflow,
    ...spending(task),
    task.priority !== 0 && `priority ${task.priority}`,
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
  ].filter((fact) => fact !== false);
  return `**${literal(standing(task))}** · ${literal(facts.join(" · "))}`;
}

function gatesOf({ gates }: TaskDetail): string {
  const rows = gates.map(({ round, gate, passed, skipped, summary }) => {
    const outcome = passed ? "✓\u00a0Passed" : skipped ? "–\u00a0Skipped" : "✗\u00a0Failed";
    return [String(round), gate, outcome, summary];
  });
  return table(["Round", "Gate", "Outcome", "Detail"], rows);
}

function sessionsOf({ sessions }: TaskDetail): string {
  const rows = sessions.map(({ round, role, model, channel, costUsd }) => [
    String(round),
    role,
    model ?? "",
    channel ?? "",
    costText(costUsd),
  ]);
  return table(["Round", "Role", "Model", "Channel", "Cost"], rows);
}

export function taskPage(task: TaskDetail): string {
  const { reason, next, detail, report, ref } = task;
  const decisions = report?.decisions?.map(({ question, choice }) => `${question} ${choice}`);
  const history = task.history.map(({ at, text }) => [clockTime(at), text]);
  // An escalation's evidence is the builder's report, which has its own section.
  const evidence = detail && detail !== report?.summary ? fenced(printable(detail), "text") : "";
  return sections(
    `# ${literal(taskName(task))}`,
    factsOf(task),
    literal(reason ?? ""),
    next !== null && `> **Next:** ${literal(oneLine(next))}`,
    section("Evidence", evidence),
    section("The builder's report", literal(report?.summary ?? "")),
    section("Not verified", list(report?.notVerified)),
    section("Decisions", list(decisions)),
    section("Description", literal(task.body)),
    section("Acceptance criteria", list(task.criteria)),
    section("Gates", gatesOf(task)),
    section("Sessions", sessionsOf(task)),
    section("History", table(["When", "What"], history)),
    section("Its work", ref ? `Kept in git as ${literal(ref)}.` : ""),
  );
}
