// What a task's page shows.
import { spending } from "../../core/capacity/cost";
import { numbered } from "../../core/tasks/dispatch";
import { originWords } from "../../core/tasks/origin-words";
import { printable } from "../../core/text";
import { workflowTitle } from "../../core/titles";
import { proofDetail, proofHeading, survivorLines } from "../../core/verdicts/proof";
import { changesStamp } from "../../engine/api/views/changes";
import { NOT_JUDGED } from "../../engine/api/views/evidence";
import type { QueueItem } from "../../engine/api/views/queue";
import { showTask, type TaskDetail } from "../../engine/api/views/tasks";
import { timelineOf } from "../../engine/api/views/timeline";
import { digest } from "../../system/fingerprint";
import {
  actionTitles,
  allows,
  inlineActions,
  type TitledAction,
  titledActions,
} from "../queue/actions";
import { stateOf } from "../queue/task-row";
import type { TaskRef } from "../state/project";
import { clockTime, taskName } from "../state/text";
import type { Button, Line, Tone, View } from "./messages";
import { roundsOf } from "./timeline";

/** The page itself and its reply box stand for these. */
const NO_BUTTON: TitledAction[] = ["showTask", "say"];

const ONLY_WHEN_NEXT: TitledAction[] = ["setBudget", "showBallots", "moveToFront"];

function factsOf(task: TaskDetail): string[] {
  return [
    workflowTitle(task.workflow),
    task.size,
    ...originWords(task),
    ...spending(task),
    task.priority !== 0 && `priority ${task.priority}`,
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
    task.contractVersion > 1 && `version ${task.contractVersion}`,
    task.undoneBy !== null && `undone by #${task.undoneBy}`,
    task.branch !== null && `onto ${task.branch}`,
  ].filter((fact) => fact !== false);
}

function linksOf({ pullRequest, issue }: TaskDetail): View["links"] {
  return Object.entries({ "Pull request": pullRequest, Issue: issue }).flatMap(([what, link]) =>
    link ? { label: `${what} ${link.number}`, url: link.url } : [],
  );
}

function toneOf({ state, group }: QueueItem): Tone {
  if (state === "done") return "passed";
  if (state === "failed") return "failed";
  if (group === "needsYou") return "asked";
  return group === "running" ? "live" : "plain";
}

/** A ballot's own next step names its number, which means nothing beside its buttons. */
function statusOf(task: QueueItem): View["status"] {
  const next = task.ballot ? null : task.next;
  return { tone: toneOf(task), title: stateOf(task), reason: task.reason ?? "", next: next ?? "" };
}

function buttonsOf(ref: TaskRef): Pick<View, "buttons" | "more"> {
  const allowed = titledActions.filter((one) => allows(ref, one) && !NO_BUTTON.includes(one));
  const nearest = inlineActions(ref);
  const button = (action: TitledAction): Button => ({ action, label: actionTitles[action] });
  const isLink = (one: TitledAction): boolean =>
    one === "fixTrunk" ? ref.task.topic === "trunk" : !ONLY_WHEN_NEXT.includes(one);
  return {
    buttons: allowed.filter((one) => nearest.includes(one)).map(button),
    more: allowed.filter((one) => !nearest.includes(one) && isLink(one)).map(button),
  };
}

function replyOf(ref: TaskRef): View["reply"] {
  if (allows(ref, "followUp"))
    return { kind: "followUp", hint: "What else should change?", isExpected: false };
  if (!allows(ref, "say")) return null;
  const isExpected = inlineActions(ref)[0] === "say";
  return { kind: "say", hint: "A message for the builder", isExpected };
}

function proofLines({ proof }: TaskDetail): Line[] {
  if (!proof) return [];
  const tones = { proven: "passed", unproven: "failed", "not-applicable": "plain" } as const;
  const [title, text] = [proofHeading(proof), proofDetail(proof)];
  return [{ tone: tones[proof.verdict], title, text, items: survivorLines(proof) }];
}

function criterionLine({ text, met, evidence: note }: TaskDetail["criteriaResults"][number]): Line {
  if (note === NOT_JUDGED) return { tone: "plain", title: "", text, note };
  return { tone: met ? "passed" : "failed", title: met ? "Met:" : "Not met:", text, note };
}

function decisionLines({ decisions, report }: TaskDetail): Line[] {
  const asked = decisions.map(({ ballot, colour, question, outcome }) => {
    return { ...plain(question), title: `Ballot ${ballot}, ${colour}:`, note: outcome };
  });
  const own = (report?.decisions ?? []).map(({ question, choice }) => {
    return { ...plain(question), note: `The builder chose: ${choice}` };
  });
  return [...asked, ...own];
}

const plain = (text: string): Line => ({ tone: "plain", title: "", text });

function listsOf(task: TaskDetail): View["lists"] {
  const lists = {
    Proof: proofLines(task),
    "Acceptance criteria": task.criteriaResults.map(criterionLine),
    "Not verified": task.notVerified.map(plain),
    Decisions: decisionLines(task),
    "Left to fix": task.debts.map(plain),
    Permissions: task.allow.map(plain),
  };
  return Object.entries(lists).flatMap(([heading, lines]) =>
    lines.length > 0 ? { heading, lines } : [],
  );
}

export function viewOf(ref: TaskRef, draft: string): View {
  const { context, id: projectId } = ref.project;
  const task = showTask(context, projectId, ref.task.id);
  const { id, detail, report, pictures } = task;
  return {
    id,
    name: taskName(task),
    facts: factsOf(task),
    links: linksOf(task),
    status: statusOf(ref.task),
    ...buttonsOf(ref),
    ballot: ref.task.ballot?.id ?? null,
    // An escalation's evidence is the builder's report, which has its own section.
    evidence: detail && detail !== report?.summary ? printable(detail) : "",
    filesStamp: changesStamp(context, id),
    picturesStamp: pictures ? digest(pictures) : null,
    report: printable(report?.summary ?? ""),
    body: printable(task.body),
    lists: listsOf(task),
    rounds: roundsOf(timelineOf(context.store, id)),
    history: task.history.map(({ at, text }) => ({ when: clockTime(at), text })),
    keptAs: task.ref,
    reply: replyOf(ref),
    draft,
  };
}
