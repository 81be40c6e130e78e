// The tabs that draw a workflow as a graph.
import * as vscode from "vscode";
import { costText, dollars } from "../../core/capacity/cost";
import { summaryOfTask } from "../../engine/api/views/tasks";
import {
  type WorkflowGraph,
  workflowGraph,
  type WorkflowNode,
} from "../../engine/api/views/workflow";
import { SubjectTabs } from "../panels/subject-tabs";
import type { Project } from "../state/project";
import { standing, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { type Position, type Request, requestSchema, type View } from "./messages";

export type Graphs = SubjectTabs<Request, View>;

function positionOf(project: Project, id: number): Position {
  const task = project.task(id)?.task ?? summaryOfTask(project.context, id);
  const isAtWork = task.state === "running" || task.state === "landing";
  return { task: id, name: taskName(task), note: task.reason ?? standing(task), isAtWork };
}

/** Puts the last phase's ending first, so that the arrows to the other endings do not cross. */
function inDrawingOrder({ nodes, edges }: WorkflowGraph): WorkflowNode[] {
  const lastSource = ({ name }: WorkflowNode): number =>
    nodes.findLastIndex((node) => edges.some(({ from, to }) => from === node.name && to === name));
  const endings = nodes.filter(({ kind }) => kind === "effect");
  return [
    ...nodes.filter(({ kind }) => kind !== "effect"),
    ...endings.toSorted((a, b) => lastSource(b) - lastSource(a)),
  ];
}

function viewOf(project: Project, subject: string | number): View {
  const graph = workflowGraph(project.context, project.id, subject);
  const { name, description, edges, positions, visited, mostUsd, limits, cost } = graph;
  const maxCost = `It can cost ${dollars(mostUsd)} at most, where use is metered.`;
  const isOfTask = typeof subject === "number";
  // The heading gives the task's own title.
  const here = (id: number): Position => ({
    ...positionOf(project, id),
    ...(id === subject && { name: `#${id}` }),
  });
  return {
    name,
    description,
    cost: [maxCost, limits, cost && `So far: ${costText(cost)}.`].filter(Boolean).join(" "),
    task: isOfTask ? positionOf(project, subject) : null,
    canStart: !isOfTask && project.workflow(name) !== undefined,
    nodes: inDrawingOrder(graph).map((node) => ({
      ...node,
      isVisited: visited.includes(node.name),
      positions: positions.filter((one) => one.node === node.name).map(({ task }) => here(task)),
    })),
    edges,
  };
}

function answer(request: Request, project: Project, subject: string | number): unknown {
  const { executeCommand } = vscode.commands;
  if (request.kind === "start")
    return executeCommand("millwright.startWorkflow", { project, workflow: subject });
  const ref = project.task(request.task);
  if (ref) return executeCommand("millwright.openTask", ref);
  const task = summaryOfTask(project.context, request.task);
  return executeCommand("millwright.showTask", { project, task });
}

export function serveGraphs(services: WindowContext, extensionUri: vscode.Uri): Graphs {
  return new SubjectTabs(services, extensionUri, {
    name: "workflow",
    title: "Workflow",
    icon: "type-hierarchy-sub",
    requestSchema,
    read: (project, subject) => {
      const view = viewOf(project, subject);
      return { title: view.task ? `Workflow of #${subject}` : `Workflow: ${view.name}`, view };
    },
    answer,
  });
}
