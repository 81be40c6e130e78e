// A workflow as a graph, with a task's position in it. Public JSON.
import { type Cost, dollars, totalCost } from "../../../core/capacity/cost";
import { Refusal } from "../../../core/refusal";
import { isFinished, type Task, type TaskState } from "../../../core/tasks/task";
import { spanText } from "../../../core/time";
import {
  branchesOf,
  type Effect,
  effects,
  gatesOf,
  isEffect,
  type Phase,
  questionOf,
  targetsOf,
  type Workflow,
} from "../../../core/workflows/workflow";
import { choiceLabel, roleTitle } from "../../../core/titles";
import { gatesNamed } from "../../../gates/catalogue";
import type { HomeContext } from "../../state/context";
import { openProject, type ProjectContext, taskIn } from "../../state/project-context";

export type WorkflowNode = {
  name: string;
  kind: "role" | "operator" | "effect";
  /** Its role or specialists, its question, or what the effect does. */
  text: string;
  /** Short facts, such as "up to 5 models", "for each item" or "at most 30 times". */
  marks: string[];
  gates: string[];
};

export type WorkflowGraph = {
  name: string;
  description: string;
  /** The first is where a task starts. Effects come last. */
  nodes: WorkflowNode[];
  edges: { from: string; to: string; label: string; isRetry: boolean }[];
  /** The task, then its items. `node` is null for a finished one. */
  positions: { task: number; title: string; state: TaskState; node: string | null }[];
  visited: string[];
  /** The budget for metered use. Each session's last reply may exceed it. */
  mostUsd: number;
  /** In words, where the workflow has limits of its own that fail a run. */
  limits: string | null;
  /** The task's cost so far. Null without a task. */
  cost: Cost | null;
};

function limitWords({ limits: { usd, time } = {} }: Workflow): string | null {
  const limits = [usd && dollars(usd), time && `${spanText(time)} of its agents' time`].filter(
    Boolean,
  );
  return limits.length > 0 ? `A run fails once it passes ${limits.join(" or ")}.` : null;
}

function marksOf(phase: Phase): string[] {
  const { models, specialists, visits, resume } = phase;
  const seats = Object.keys(phase.seats);
  const marks = [
    phase.each && "for each item",
    phase.all && "waits for all items",
    specialists && `${specialists.least} to ${specialists.most} specialists`,
    seats.length > 0 ? `${seats.length} seats` : models > 1 && `up to ${models} models`,
    resume && `resumes ${resume}`,
    visits && `at most ${visits} times`,
  ];
  return marks.filter((mark) => typeof mark === "string");
}

function gatesAt(
  { definitions, config }: Pick<ProjectContext, "config" | "definitions">,
  phase: Phase,
): string[] {
  if (definitions.roles.get(phase.role)?.access !== "edit")
    return phase.criteria.length > 0 ? ["criteria"] : [];
  return gatesNamed(gatesOf(phase, { isSeed: false, criteria: phase.criteria }), config).map(
    ({ name }) => name,
  );
}

function effectNode(name: Effect): WorkflowNode {
  return { name, kind: "effect", text: effects[name], marks: [], gates: [] };
}

function positionOf({ id, title, state, progress }: Task): WorkflowGraph["positions"][number] {
  const node = progress.stage === "land" ? "land" : progress.phase;
  return { task: id, title, state, node: isFinished(state) ? null : node };
}

/** `which` is a workflow's name or a task's number. Throws a refusal. */
export function workflowGraph(
  homeContext: HomeContext,
  projectId: number,
  which: string | number,
): WorkflowGraph {
  const context = openProject(homeContext, projectId);
  const task =
    typeof which === "number" ? taskIn(homeContext.store, context.project, which) : undefined;
  const workflow = context.definitions.workflows.get(task?.workflow ?? String(which));
  if (!workflow) {
    const next = `Choose one of: ${[...context.definitions.workflows.keys()].join(", ")}.`;
    throw new Refusal(`There is no workflow "${task?.workflow ?? which}".`, next, "input");
  }
  const phases = Object.entries(workflow.phases);
  const nodes = phases.map(([name, phase]): WorkflowNode => {
    const question = questionOf(phase);
    const text =
      question ?? phase.specialists?.roles.join(", ") ?? (phase.role && roleTitle(phase.role));
    const kind = question ? "operator" : "role";
    return { name, kind, text, marks: marksOf(phase), gates: gatesAt(context, phase) };
  });
  const ends = [...new Set(phases.flatMap(([, phase]) => targetsOf(phase)))].filter(isEffect);
  const edges = phases.flatMap(([from, phase]) => {
    const branches = branchesOf(phase).map(([label, to]) => {
      return { from, to, label: label ? choiceLabel(label) : "", isRetry: false };
    });
    if (gatesAt(context, phase).length === 0) return branches;
    const { to, rounds } = phase.retry;
    return [...branches, { from, to, label: `up to ${rounds} rounds`, isRetry: true }];
  });
  const family = task ? [task, ...homeContext.store.tasks.itemsOf(task.id)] : [];
  const owner = task?.parent ? homeContext.store.tasks.get(task.parent) : task;
  return {
    name: workflow.name,
    description: workflow.description,
    nodes: [...nodes, ...ends.map(effectNode)],
    edges,
    positions: family.map(positionOf),
    visited: [...new Set(family.flatMap(({ counters }) => Object.keys(counters.visits)))],
    mostUsd: owner?.budgetUsd ?? context.settings.budget.taskUsd,
    limits: limitWords(workflow),
    cost: task ? totalCost(homeContext.store.ledger.charges({ taskId: task.id })) : null,
  };
}
