import * as z from "zod";
import { type CheckFailure, checkFailureSchema, type CheckVerdict } from "../core/verdicts/checks";
import { hasPassed, type PastRun } from "../core/verdicts/reruns";
import { type Database, json } from "./database";

const runRow = z.object({
  id: z.number(),
  purpose: z.string().nullable(),
  failure: json(checkFailureSchema).nullable(),
  atMs: z.number(),
}) satisfies z.ZodType<PastRun>;
const failureRow = z.object({ failure: json(checkFailureSchema) });

type Run = {
  projectId: number;
  subject: string;
  /** How many passed, if the commands said, and how long they took. */
  tests: number | null;
  testsMs?: number;
  /** The end of the output, where that is the result. */
  printed?: string | null;
};

export const TRUNK_PURPOSE = "trunk";

/**
 * A run's `subject` is the tree and a digest of the checks' configuration; a pass is good for anyone who
 * asks about that subject. A failure answers only the `purpose` that it was run for.
 */
export class CheckRuns {
  constructor(private readonly database: Database) {}

  add(run: Run & Omit<PastRun, "id">): void {
    this.database.insert("checkRuns", run);
  }

  of(projectId: number, subject: string): PastRun[] {
    const sql = "SELECT * FROM checkRuns WHERE projectId = ? AND subject = ? ORDER BY id";
    return this.database.all(runRow, sql, projectId, subject);
  }

  hasPassed(projectId: number, subject: string): boolean {
    return hasPassed(this.of(projectId, subject));
  }

  verdict(projectId: number, subject: string, purpose: string): CheckVerdict | undefined {
    const runs = this.of(projectId, subject);
    const run = hasPassed(runs) ? runs.at(-1) : runs.find((one) => one.purpose === purpose);
    if (!run) return undefined;
    const sql = "SELECT printed FROM checkRuns WHERE id = ?";
    const printed = this.database.value(z.string().nullable(), sql, run.id);
    return { failure: run.failure, ...(printed !== null && { printed }) };
  }

  /** How long the tests took when this subject last passed. */
  testsMs(projectId: number, subject: string): number | null {
    const sql = `SELECT testsMs FROM checkRuns WHERE projectId = ? AND subject = ? AND failure IS NULL
      ORDER BY id DESC LIMIT 1`;
    return this.database.column(z.number().nullable(), sql, projectId, subject)[0] ?? null;
  }

  /** Call it on a pass. Marks that subject's unmarked failures as flaky, and returns them. */
  markFlaky(projectId: number, subject: string): CheckFailure[] {
    const failed = `projectId = ? AND subject = ? AND failure IS NOT NULL AND NOT flaky
      AND NOT json_extract(failure, '$.couldNotRun')`;
    const failures = this.#failures(failed, projectId, subject);
    this.database.write(`UPDATE checkRuns SET flaky = 1 WHERE ${failed}`, projectId, subject);
    return failures;
  }

  forgetFailures(projectId: number, purpose: string): void {
    const sql = "DELETE FROM checkRuns WHERE projectId = ? AND purpose = ? AND failure IS NOT NULL";
    this.database.write(sql, projectId, purpose);
  }

  forgetPasses(projectId: number, subject: string): void {
    const sql = "DELETE FROM checkRuns WHERE projectId = ? AND subject = ? AND failure IS NULL";
    this.database.write(sql, projectId, subject);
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
