// Each project's latest evaluation, and every result that one has found, so that none is paid for twice.
import * as z from "zod";
import { runSchema } from "../core/evaluation/shape";
import { type Database, json } from "./database";

const evaluationRow = z.object({
  /** The project's. */
  id: z.number(),
  /** Another process may set `stopping`, which the one that runs it then obeys. */
  state: z.enum(["running", "stopping", "stopped", "done"]),
  activity: z.string(),
  run: json(runSchema),
});

export type StoredEvaluation = z.infer<typeof evaluationRow>;

export class Evaluations {
  constructor(private readonly database: Database) {}

  of(projectId: number): StoredEvaluation | undefined {
    return this.database.first(evaluationRow, "SELECT * FROM evaluations WHERE id = ?", projectId);
  }

  /** It is cheap to ask. */
  stateOf(projectId: number): StoredEvaluation["state"] | undefined {
    const sql = "SELECT state FROM evaluations WHERE id = ?";
    return this.database.column(evaluationRow.shape.state, sql, projectId)[0];
  }

  replace(evaluation: StoredEvaluation): void {
    this.database.transaction(() => {
      this.database.write("DELETE FROM evaluations WHERE id = ?", evaluation.id);
      this.database.insert("evaluations", evaluation);
    });
  }

  update(projectId: number, changes: Partial<StoredEvaluation>): void {
    this.database.update("evaluations", projectId, changes);
  }

  /** Differs once an evaluation has found more. */
  stamp(): number {
    return this.database.value(z.number(), "SELECT total(length(run)) FROM evaluations");
  }

  /** `key` is a digest of all that decides the result. */
  result<T>(projectId: number, key: string, schema: z.core.$ZodType<T>): T | undefined {
    const sql = "SELECT result FROM evaluationResults WHERE projectId = ? AND key = ?";
    return this.database.column(json(schema), sql, projectId, key)[0];
  }

  patch(projectId: number, key: string): string | undefined {
    const sql = "SELECT patch FROM evaluationResults WHERE projectId = ? AND key = ?";
    return this.database.column(z.string(), sql, projectId, key)[0];
  }

  remember(projectId: number, key: string, result: object, patch = ""): void {
    const sql = "INSERT OR REPLACE INTO evaluationResults VALUES (?, ?, ?, ?)";
    this.database.write(sql, projectId, key, result, patch);
  }
}
