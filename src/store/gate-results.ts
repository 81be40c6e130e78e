import * as z from "zod";
import { factSchema } from "../core/decisions/facts";
import { gateOutcomes, type GateRecord } from "../core/verdicts/evidence";
import { notesSchema } from "../core/verdicts/notes";
import { type ProofVerdict, proofVerdicts } from "../core/verdicts/proof";
import { type Database, json } from "./database";

const resultRow: z.ZodType<GateRecord> = z.object({
  round: z.number(),
  gate: z.string(),
  outcome: z.enum(gateOutcomes),
  summary: z.string(),
  candidate: z.string(),
  memoryKey: z.string().nullable(),
  notes: json(notesSchema),
  facts: json(z.array(factSchema)),
});

/** The proof's verdict in the last round of the task whose id is `task`. */
export const proofSql = (
  task: string,
): string => `(SELECT notes ->> '$.proof.verdict' FROM gateResults
  WHERE taskId = ${task} AND gate = 'proof'
    AND round = (SELECT max(round) FROM gateResults WHERE taskId = ${task}))`;

export class GateResults {
  constructor(private readonly database: Database) {}

  /** A round judged again, as after a wait, keeps one record per gate: the latest. */
  record(taskId: number, result: GateRecord): void {
    const earlier = "DELETE FROM gateResults WHERE taskId = ? AND round = ? AND gate = ?";
    this.database.write(earlier, taskId, result.round, result.gate);
    this.database.insert("gateResults", { taskId, ...result });
  }

  proofOf(taskId: number): ProofVerdict | null {
    const verdict = z.enum(proofVerdicts).nullable();
    return this.database.value(verdict, `SELECT ${proofSql("?")}`, taskId, taskId);
  }

  ofTask(taskId: number): GateRecord[] {
    const sql = "SELECT * FROM gateResults WHERE taskId = ? ORDER BY id";
    return this.database.all(resultRow, sql, taskId);
  }
}
