import * as z from "zod";
import { concludedSchema, type Conclusion } from "../core/workflows/conclusion";
import { type Database, json } from "./database";

const conclusionRow: z.ZodType<Conclusion> = z.object({
  taskId: z.number(),
  phase: z.string(),
  round: z.number(),
  slot: z.number(),
  seat: z.string().nullable(),
  model: z.string().nullable(),
  modelName: z.string().nullable(),
  lineage: z.string().nullable(),
  threadId: z.string().nullable(),
  output: json(concludedSchema),
});

export class Conclusions {
  constructor(private readonly database: Database) {}

  add(conclusion: Conclusion): void {
    this.database.insert("conclusions", conclusion);
  }

  /** Of every round, oldest first. */
  ofTask(taskId: number): Conclusion[] {
    const sql = "SELECT * FROM conclusions WHERE taskId = ? ORDER BY id";
    return this.database.all(conclusionRow, sql, taskId);
  }
}
