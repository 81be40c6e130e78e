import * as z from "zod";
import { type CheckFailure, checkFailureSchema, type CheckVerdict } from "../core/verdicts/checks";
import { type Database, json } from "./database";

const verdictRow = z.object({ failure: json(checkFailureSchema).nullable() });
const failureRow = z.object({ failure: json(checkFailureSchema) });

/** `tests` is how many passed, if the commands said. */
type Run = { projectId: number; purpose: string; subject: string; tests: number | null };

export const TRUNK_PURPOSE = "trunk";

/**
 * A run's `subject` is the tree and the recipe it was checked with; a pass is good for anyone who
 * asks about that subject. A failure answers only the `purpose` that it was run for.
 */
export class CheckRuns {
  constructor(private readonly database: Database) {}

  add(run: CheckVerdict & Run & { atMs: number }): void {
    this.database.insert("checkRuns", run);
  }

  hasPassed(projectId: number, subject: string): boolean {
    const sql = "SELECT 1 FROM checkRuns WHERE projectId = ? AND subject = ? AND failure IS NULL";
    return this.database.exists(sql, projectId, subject);
  }

  verdict(projectId: number, subject: string, purpose: string): CheckVerdict | undefined {
    if (this.hasPassed(projectId, subject)) return { failure: null };
    const sql = "SELECT * FROM checkRuns WHERE projectId = ? AND subject = ? AND purpose = ?";
    return this.database.first(verdictRow, sql, projectId, subject, purpose);
  }

  /** Call it on a pass. Marks and returns the earlier failures of that very subject. */
  markFlaky(projectId: number, subject: string): CheckFailure[] {
    const failed = `projectId = ? AND subject = ? AND failure IS NOT NULL
      AND NOT json_extract(failure, '$.couldNotRun')`;
    this.database.write(`UPDATE checkRuns SET flaky = 1 WHERE ${failed}`, projectId, subject);
    return this.#failures(failed, projectId, subject);
  }

  flaky(projectId: number): CheckFailure[] {
    return this.#failures("projectId = ? AND flaky", projectId);
  }

  /** Lets trunk be checked again though it has not moved, for the machine may have been mended. */
  forgetTrunkFailures(projectId: number): void {
    const sql = `UPDATE checkRuns SET purpose = NULL
      WHERE projectId = ? AND purpose = ? AND failure IS NOT NULL`;
    this.database.write(sql, projectId, TRUNK_PURPOSE);
  }

  #failures(condition: string, ...values: unknown[]): CheckFailure[] {
    const sql = `SELECT failure FROM checkRuns WHERE ${condition}`;
    return this.database.all(failureRow, sql, ...values).map(({ failure }) => failure);
  }
}
