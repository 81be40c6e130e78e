import * as z from "zod";
import type { Database } from "./database";

const resultRow = z.object({
  round: z.number(),
  gate: z.string(),
  outcome: z.enum(["passed", "failed", "skipped"]),
  /** What it examined, or why it failed or was skipped. */
  summary: z.string(),
  /** The commit that it judged. */
  candidate: z.string(),
  /** A later judgement with the same key reuses this one, if it passed. */
  memoryKey: z.string().nullable(),
});

export type GateRecord = z.infer<typeof resultRow>;

export class GateResults {
  constructor(private readonly database: Database) {}

  /** A round judged again, as after a wait, keeps one record per gate: the latest. */
  record(taskId: number, result: GateRecord): void {
    const earlier = "DELETE FROM gateResults WHERE taskId = ? AND round = ? AND gate = ?";
    this.database.write(earlier, taskId, result.round, result.gate);
    this.database.insert("gateResults", { taskId, ...result });
  }

  ofTask(taskId: number): GateRecord[] {
    const sql = "SELECT * FROM gateResults WHERE taskId = ? ORDER BY id";
    return this.database.all(resultRow, sql, taskId);
  }
}
