import * as z from "zod";
import type { Ballot } from "../core/ballot";
import { type Database, json } from "./database";

const ballotRow: z.ZodType<Ballot> = z.object({
  id: z.number(),
  task: z.number(),
  colour: z.enum(["yellow", "red"]),
  question: z.string(),
  options: json(z.array(z.object({ id: z.string(), label: z.string() }))),
});

export class Ballots {
  constructor(private readonly database: Database) {}

  add(ballot: Omit<Ballot, "id">): number {
    return this.database.insert("ballots", ballot);
  }

  open(projectId: number): Ballot[] {
    const sql = `SELECT ballots.* FROM ballots CROSS JOIN tasks ON tasks.id = task
      WHERE open AND projectId = ? ORDER BY task`;
    return this.database.all(ballotRow, sql, projectId);
  }

  answer(id: number, answer: string): void {
    this.database.update("ballots", id, { open: false, answer });
  }

  /** A question about a task that has moved on must not be answerable. */
  withdraw(taskId: number): void {
    this.database.write("UPDATE ballots SET open = 0 WHERE open AND task = ?", taskId);
  }
}
