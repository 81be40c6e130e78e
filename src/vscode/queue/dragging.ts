import * as vscode from "vscode";
import * as z from "zod";
import { applyCommand, showError } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import type { WindowContext } from "../state/workspace";
import type { Node } from "./tree";

const ROWS = "application/vnd.code.tree.millwright.queue";

/** The editor turns what is dragged into JSON, so a row travels without its project's context. */
const draggedSchema = z.array(z.object({ project: z.string(), id: z.number() }));

const queuedIn = (node: Node): TaskRef[] =>
  "task" in node && node.task.group === "queued" ? [node] : [];

/** The task to insert before, or null for last. A row that is dragged down lands below its target. */
function taskBelow(dragged: number, target: Node): number | null | undefined {
  const ids = target.project.view.queue.items
    .filter(({ group }) => group === "queued")
    .map(({ id }) => id);
  if (target.kind === "group" && target.group === "queued") return ids[0];
  const [over] = queuedIn(target);
  const at = over ? ids.indexOf(over.task.id) : -1;
  if (at < 0) return undefined;
  return ids.indexOf(dragged) < at ? (ids[at + 1] ?? null) : ids[at];
}

export function dragging(services: WindowContext): vscode.TreeDragAndDropController<Node> {
  return {
    dragMimeTypes: [],
    dropMimeTypes: [ROWS],
    handleDrag(nodes, transfer) {
      const rows = nodes
        .flatMap(queuedIn)
        .map(({ project, task }) => ({ project: project.key, id: task.id }));
      transfer.set(ROWS, new vscode.DataTransferItem(rows));
    },
    handleDrop(target, transfer) {
      const rows = draggedSchema.safeParse(transfer.get(ROWS)?.value).data;
      if (!target || !rows) return;
      const own = rows.filter(({ project }) => project === target.project.key);
      const ids = [...new Set(own.map(({ id }) => id))];
      const before = ids[0] === undefined ? undefined : taskBelow(ids[0], target);
      if (before === undefined) return;
      try {
        applyCommand(services, target.project, "reorder", { ids, before });
      } catch (error) {
        void showError(services, error);
      }
    },
  };
}
