// Design rules and regression flows that wait for the operator to keep or drop them.
import * as z from "zod";
import { type Flow, flowSchema } from "../core/browser/plan";
import { undoingOf } from "../core/tasks/fate";
import { type Database, json } from "./database";
import { allReverts } from "./reverts";

const suggestionRow = z.object({
  id: z.number(),
  taskId: z.number(),
  /** The rule, or the flow's name. */
  text: z.string(),
  flow: json(flowSchema).nullable(),
  state: z.enum(["open", "kept", "dropped"]),
});

export type Suggestion = z.infer<typeof suggestionRow>;

const OPEN = `SELECT suggestions.* FROM suggestions JOIN tasks ON tasks.id = taskId
  WHERE suggestions.state = 'open' AND tasks.projectId = ?
    AND (flow IS NULL OR tasks.state = 'done')
  ORDER BY suggestions.id`;

const KEPT_FLOWS = `SELECT suggestions.*, max(suggestions.id) FROM suggestions
  JOIN tasks ON tasks.id = taskId
  WHERE suggestions.state = 'kept' AND flow IS NOT NULL AND tasks.projectId = ? GROUP BY text`;

export class Suggestions {
  constructor(private readonly database: Database) {}

  /** The same words about the same task are one suggestion. */
  addRule(taskId: number, text: string): number {
    const same = `SELECT * FROM suggestions
      WHERE taskId = ? AND text = ? AND flow IS NULL AND state = 'open'`;
    const known = this.database.first(suggestionRow, same, taskId, text);
    return known?.id ?? this.database.insert("suggestions", { taskId, text, state: "open" });
  }

  /** These take the place of the flows of the task's earlier rounds. */
  setFlows(taskId: number, flows: readonly Flow[]): void {
    this.database.write("DELETE FROM suggestions WHERE taskId = ? AND flow IS NOT NULL", taskId);
    for (const flow of flows)
      this.database.insert("suggestions", { taskId, text: flow.name, flow, state: "open" });
  }

  /** A flow would fail on trunk until its change has landed, and again once that is taken back. */
  open(projectId: number): Suggestion[] {
    const reverts = allReverts(this.database);
    return this.database
      .all(suggestionRow, OPEN, projectId)
      .filter(({ flow, taskId }) => !flow || !undoingOf(taskId, reverts));
  }

  /** A kept flow is renamed to what the operator's file calls it. */
  settle(id: number, changes: Pick<Suggestion, "state" | "text">): void {
    this.database.update("suggestions", id, changes);
  }

  /** Of those kept under one name, only the last. */
  keptFlows(projectId: number): Suggestion[] {
    return this.database.all(suggestionRow, KEPT_FLOWS, projectId);
  }
}
