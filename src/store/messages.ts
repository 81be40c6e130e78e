import * as z from "zod";
import { type Message, OPERATOR } from "../core/workflows/prompt";
import type { Database } from "./database";

const messageRow = z.object({
  id: z.number(),
  round: z.number(),
  from: z.string(),
  text: z.string(),
});

export class Messages {
  constructor(private readonly database: Database) {}

  add(taskId: number, message: Omit<Message, "id">): number {
    return this.database.insert("messages", { taskId, ...message });
  }

  ofTask(taskId: number): Message[] {
    const sql = "SELECT * FROM messages WHERE taskId = ? ORDER BY id";
    return this.database.all(messageRow, sql, taskId);
  }

  fromOperator(taskId: number): Message[] {
    return this.ofTask(taskId).filter(({ from }) => from === OPERATOR);
  }

  /** Without what the operator has said that no builder has been given yet. */
  heardBy(taskId: number): Message[] {
    const sql = `SELECT * FROM messages WHERE taskId = ? AND (heard OR "from" != ?) ORDER BY id`;
    return this.database.all(messageRow, sql, taskId, OPERATOR);
  }

  /** Whether the operator has said something that no builder has been given. */
  hasUnheardNote(taskId: number): boolean {
    const sql = `SELECT 1 FROM messages WHERE taskId = ? AND "from" = ? AND NOT heard`;
    return this.database.exists(sql, taskId, OPERATOR);
  }

  markHeard(taskId: number, ids: readonly number[]): void {
    const sql = "UPDATE messages SET heard = 1 WHERE taskId = ? AND id = ? AND NOT heard";
    for (const id of ids) this.database.write(sql, taskId, id);
  }
}
