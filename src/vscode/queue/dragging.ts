import * as vscode from "vscode";
import { applyCommand, showError } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import type { WindowContext } from "../state/workspace";
import type { Node } from "./tree";

const ROWS = "application/vnd.code.tree.millwright.queue";

const queuedIn = (node: Node): TaskRef[] =>
  "task" in node && node.task.group === "queued" ? [node] : [];

/** The task to insert before, or null for last. A row that is dragged down lands below its target. */
function taskBelow({ project, task }: TaskRef, target: Node): number | null | undefined {
  const ids = project.view.queue.items
    .filter(({ group }) => group === "queued")
    .map(({ id }) => id);
  if (target.kind === "group" && target.group === "queued") return ids[0];
  const [over] = queuedIn(target);
  const at = over ? ids.indexOf(over.task.id) : -1;
  if (at < 0) return undefined;
  return ids.indexOf(task.id) < at ? (ids[at + 1] ?? null) : ids[at];
}

export function dragging(services: WindowContext): vscode.TreeDragAndDropController<Node> {
  return {
    dragMimeTypes: [],
    dropMimeTypes: [ROWS],
    handleDrag: (nodes, transfer) => transfer.set(ROWS, new vscode.DataTransferItem(nodes)),
    handleDrop(target, transfer) {
      const nodes: unknown = transfer.get(ROWS)?.value;
      // From another window they arrive as text.
      if (!target || !Array.isArray(nodes)) return;
      const moved = (nodes as Node[])
        .flatMap(queuedIn)
        .filter(({ project }) => project === target.project);
      const before = moved[0] && taskBelow(moved[0], target);
      if (before === undefined) return;
      const ids = [...new Set(moved.map(({ task }) => task.id))];
      try {
        applyCommand(services, target.project, "reorder", { ids, before });
      } catch (error) {
        void showError(services, error);
      }
    },
  };
}
