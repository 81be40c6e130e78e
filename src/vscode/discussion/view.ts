// The rest of a discussion page: the task's status, and what the operator can do.
import { costText } from "../../core/capacity/cost";
import { choiceTitle, workflowTitle } from "../../core/titles";
import { REPLY } from "../../core/workflows/workflow";
import { openBallots } from "../../engine/api/views/ballots";
import type { QueueItem } from "../../engine/api/views/queue";
import { showTask, type TaskDetail } from "../../engine/api/views/tasks";
import { workflowGraph } from "../../engine/api/views/workflow";
import { type Action, actionTitles, allows, inlineActions } from "../queue/actions";
import type { Project, TaskRef } from "../state/project";
import { standing, taskName } from "../state/text";
import type { Button, View } from "./messages";
import { turnOf } from "./turns";

const REMEDIES = [
  "showBallots",
  "openConfig",
  "fixTrunk",
  "setBudget",
  "raiseBudget",
  "retry",
] as const;

function buttons(commands: readonly (Button["command"] & keyof typeof actionTitles)[]): Button[] {
  return commands.map((command) => ({ command, label: actionTitles[command] }));
}

function toneOf({ group, choices }: QueueItem): View["status"]["tone"] {
  if (choices.length > 0) return "asking";
  const tones = {
    needsYou: "stuck",
    running: "working",
    queued: "waiting",
    done: "finished",
  } as const;
  return tones[group];
}

/** Describes the workflow's final effect, if the task's last phase has only one. */
function endingOf(project: Project, { workflow, phase }: TaskDetail): string | undefined {
  if (project.view.config.problems.length > 0 || !project.workflow(workflow)) return undefined;
  const { nodes, edges } = workflowGraph(project.context, project.id, workflow);
  const targets = edges
    .filter(({ from, to }) => from === phase && to !== "cancel")
    .map(({ to }) => to);
  const [only, another] = nodes.filter(
    ({ kind, name }) => kind === "effect" && targets.includes(name),
  );
  return another ? undefined : only?.text;
}

/** `ref` is undefined for a task that finished too long ago to be in the queue. */
function statusOf(project: Project, task: TaskDetail, ref: TaskRef | undefined): View["status"] {
  const tone = ref ? toneOf(ref.task) : "finished";
  const nearest = ref && tone !== "asking" ? inlineActions(ref) : [];
  const next = task.state === "done" ? endingOf(project, task) : task.next;
  return {
    tone,
    text: task.reason ?? standing(task),
    next: tone === "asking" ? "" : (next ?? ""),
    buttons: buttons(REMEDIES.filter((action) => nearest.includes(action))),
  };
}

function relatedTo(project: Project, task: TaskDetail): View["related"] {
  return project.view.queue.items.flatMap((other) => {
    const { id, parent, group, reason } = other;
    const name = taskName(other);
    if (id === task.parent) return { id, name, note: "This is one of its items." };
    return parent === task.id && group !== "done"
      ? { id, name, note: reason ?? standing(other) }
      : [];
  });
}

function choicesOf(project: Project, { proceedings }: TaskDetail): View["choices"] {
  const { choices, ballot } = proceedings;
  const ballots = ballot === null ? [] : openBallots(project.context, project.id);
  const options = ballots.find(({ id }) => id === ballot)?.options;
  return choices
    .filter((id) => id !== REPLY)
    .map((id) => {
      const consequence = options?.find((option) => option.id === id)?.consequence ?? "";
      return { id, label: choiceTitle(id), consequence };
    });
}

function hintOf({ choices, group, actions }: QueueItem): string | undefined {
  if (choices.length > 0) return choices.includes(REPLY) ? "Your reply" : undefined;
  return group !== "done" && actions.includes("say") ? "A message for its next round" : undefined;
}

export function viewOf(project: Project, id: number, draft: string): View {
  const task = showTask(project.context, project.id, id);
  const ref = project.task(id);
  const can = (action: Action): boolean => ref !== undefined && allows(ref, action);
  const hint = ref && hintOf(ref.task);
  const { entries, warnings, choices, ballot } = task.proceedings;
  return {
    id,
    title: task.title,
    facts: [
      `#${id}`,
      workflowTitle(task.workflow),
      ...(entries.length > 0 ? [costText(task.cost)] : []),
    ],
    links: buttons([
      "showWorkflow",
      "showTask",
      ...(["showTerminal", "cancel"] as const).filter(can),
    ]),
    body: task.body,
    warnings,
    turns: entries.map(turnOf),
    isDone: task.state === "done",
    related: relatedTo(project, task),
    status: statusOf(project, task, ref),
    choices: choicesOf(project, task),
    ballot,
    canEditPlan: task.proceedings.plan !== null && can("editPlan"),
    reply: hint === undefined ? null : { hint, isExpected: choices[0] === REPLY },
    draft,
  };
}
