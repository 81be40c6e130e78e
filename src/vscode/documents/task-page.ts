import { originWords } from "../../core/tasks/origin-words";
import { spending } from "../../core/capacity/cost";
import { fenced, sections } from "../../core/markdown";
import { numbered } from "../../core/tasks/dispatch";
import { plural, printable } from "../../core/text";
import { type Gap, gapWords } from "../../core/verdicts/evidence";
import { proofDetail, proofHeading, survivorLines } from "../../core/verdicts/proof";
import { NOT_JUDGED } from "../../engine/api/views/evidence";
import type { TaskDetail } from "../../engine/api/views/tasks";
import type { Round } from "../../engine/api/views/timeline";
import { nextActionOf, nextActions } from "../queue/actions";
import { stateOf } from "../queue/task-row";
import type { TaskRef } from "../state/project";
import { clockTime, literal, standing, taskName } from "../state/text";
import { boxed, element, escaped, folded, list, part, table } from "./markdown";
import { picturesText } from "./pictures";
import { timelineHtml } from "./timeline";

/** `ref` is missing for a task that finished too long ago to be in the queue. */
type Subject = { task: TaskDetail; ref: TaskRef | undefined; gaps: Gap[]; rounds: Round[] };

function linkTo(what: string, link: TaskDetail["issue"]): string[] {
  return link ? [`[${what} ${link.number}](<${new URL(link.url).href}>)`] : [];
}

function factsOf(task: TaskDetail): string {
  const facts = [
    task.workflow,
    task.size,
    ...originWords(task),
    ...spending(task),
    task.priority !== 0 && `priority ${task.priority}`,
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
    task.contractVersion > 1 && `contract version ${task.contractVersion}`,
    task.undoneBy !== null && `undone by #${task.undoneBy}`,
    task.branch !== null && `onto ${task.branch}`,
  ].filter((fact) => fact !== false);
  const links = [linkTo("Pull request", task.pullRequest), linkTo("Issue", task.issue)].flat();
  return [...links, literal(facts.join(" · "))].join(" · ");
}

function toneOf({ task: { state }, ref }: Subject): string {
  if (state === "done") return "passed";
  if (state === "failed") return "failed";
  if (ref?.task.group === "needsYou") return "asked";
  return ref?.task.group === "running" ? "live" : "";
}

function standingOf(subject: Subject): string {
  const { task, ref } = subject;
  const action = ref && nextActionOf(ref);
  const button = action && `**${nextActions[action]}** is the first button at the top right.`;
  const text = sections(
    `**${literal(ref ? stateOf(ref.task) : standing(task))}**`,
    literal(task.reason ?? ""),
    task.next !== null && `**Next:** ${literal(task.next)}`,
    button ?? "",
  );
  return boxed(`standing ${toneOf(subject)}`, text);
}

function proofOf({ proof }: TaskDetail): string {
  if (!proof) return "";
  const tone = { proven: "passed", unproven: "failed", "not-applicable": "" }[proof.verdict];
  const survivors = survivorLines(proof).map((text) => element("div", "aside", escaped(text)));
  const words = `<strong>${proofHeading(proof)}</strong> ${escaped(proofDetail(proof))}`;
  return element("ul", "marked", element("li", tone, words, ...survivors));
}

function criteriaOf({ criteriaResults }: TaskDetail): string {
  const rows = criteriaResults.map(({ text, met, evidence }) => {
    const isJudged = evidence !== NOT_JUDGED;
    return element(
      "li",
      isJudged ? (met ? "passed" : "failed") : "",
      isJudged ? `<strong>${met ? "Met" : "Not met"}:</strong> ` : "",
      escaped(text),
      element("div", "aside", escaped(evidence)),
    );
  });
  return element("ul", "marked", ...rows);
}

/** The gates that did not run are folded, so that they do not bury the rest. */
function gapsText(gaps: Gap[]): string {
  const idle = gaps.filter(({ didRun }) => !didRun);
  const reasons = list(idle.map(({ gate, text }) => `${gate}: ${text}`));
  return sections(
    list(gaps.filter(({ didRun }) => didRun).map(gapWords)),
    idle.length > 0 && folded(`${plural(idle.length, "gate")} did not run`, `\n\n${reasons}\n\n`),
  );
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

function historyOf({ history }: TaskDetail): string {
  const rows = history.map(({ at, text }) => [clockTime(at), text]);
  return folded(plural(rows.length, "event"), `\n\n${table(["When", "What"], rows)}\n\n`);
}

export function taskPage(subject: Subject): string {
  const { task, gaps, rounds } = subject;
  const { detail, report, ref } = task;
  // An escalation's evidence is the builder's report, which has its own section.
  const evidence = detail && detail !== report?.summary ? fenced(printable(detail), "text") : "";
  const page = sections(
    `## ${literal(taskName(task))}`,
    boxed("aside", factsOf(task)),
    standingOf(subject),
    part("Evidence", evidence),
    part("Proof", proofOf(task)),
    part("The builder's report", literal(report?.summary ?? "")),
    part("Pictures", picturesText(task.pictures)),
    part("Acceptance criteria", criteriaOf(task)),
    part("Not verified", gapsText(gaps)),
    part("Timeline", timelineHtml(rounds)),
    part("Decisions", decisionsOf(task)),
    part("Debts", list(task.debts)),
    part("Description", literal(task.body)),
    part("Permissions", list(task.allow)),
    part("History", historyOf(task)),
    part("Its work", ref ? `Kept in git as ${literal(ref)}.` : ""),
  );
  return boxed("millwright-task", page);
}
