import { costText, dollars } from "../core/capacity/cost";
import { stateWords } from "../core/tasks/state-words";
import { configOf, requireSoundConfig } from "../engine/api/views/config";
import { type WorkflowGraph, workflowGraph } from "../engine/api/views/workflow";
import { withProject } from "./context";
import { print, printJson, printStyled, printWrapped, styled } from "./output";

function printNode(
  { edges, positions }: WorkflowGraph,
  node: WorkflowGraph["nodes"][number],
): void {
  const { name, kind, text, marks, gates } = node;
  const taker = { role: text, operator: "you", effect: "the engine" }[kind];
  printStyled("\n", styled("bold", name), styled("dim", `  ${[taker, ...marks].join(", ")}`));
  if (kind !== "role") printWrapped("  ", text);
  if (gates.length > 0) printWrapped("  Gates: ", gates.join(", "));
  for (const { to, label, isRetry } of edges.filter(({ from }) => from === name))
    print(`  ${isRetry ? `if a gate fails, ${label} ` : label && `${label} `}→ ${to}`);
  for (const here of positions.filter((position) => position.node === name))
    printStyled(styled("cyan", `  ▶ #${here.task} ${stateWords(here)} here: ${here.title}`));
}

function printGraph(graph: WorkflowGraph): void {
  const { name, description, nodes, mostUsd, limits, cost } = graph;
  printStyled(styled("bold", name), styled("reset", `  ${description}`));
  const spent = cost ? ` So far: ${costText(cost)}.` : "";
  print(`The most it could cost in metered use is ${dollars(mostUsd)}.${spent}`);
  if (limits) print(limits);
  for (const node of nodes) printNode(graph, node);
}

export function workflow(which: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    if (which !== undefined) {
      const id = /^#?(\d{1,15})$/.exec(which)?.[1];
      const graph = workflowGraph(context, projectId, id === undefined ? which : Number(id));
      return json ? printJson(graph) : printGraph(graph);
    }
    requireSoundConfig(context, projectId);
    const { workflows } = configOf(context, projectId);
    if (json) return printJson(workflows);
    for (const { name, description } of workflows) printWrapped(`${name} `.padEnd(16), description);
  });
}
