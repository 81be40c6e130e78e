// Runs that go to workers, from before their refs are pushed until those are deleted.
import * as z from "zod";
import { type Database, flag, json } from "./database";

const runRow = z.object({
  id: z.number(),
  /** The id of the lease that it was made under. It names the activity and the refs. */
  name: z.string(),
  projectId: z.number(),
  remote: z.string(),
  /** What was pushed for the worker's worktree. Null until the push has succeeded. */
  pushed: json(
    z.object({
      commit: z.string(),
      trunk: z.string(),
      setup: z.object({ command: z.string(), stamp: z.string(), isTrunks: z.boolean() }).nullable(),
    }),
  ).nullable(),
  /** Its order turned out too large for Temporal. */
  staysHere: flag,
  sessionId: z.number().nullable(),
  /** The last to have taken it. */
  worker: z.string().nullable(),
  /** What the worker says of a run of checks. */
  checked: json(
    z.object({
      tree: z.string(),
      passed: z.number().nullable(),
      tests: z.number().nullable(),
      failedTests: z.array(z.string()).optional(),
    }),
  ).nullable(),
  /** Superseded attempts that may yet tell their cost, each with the session that stands for it. */
  awaited: json(z.array(z.object({ attempt: z.number(), sessionId: z.number() }))),
  createdAtMs: z.number(),
});

export type RemoteRun = z.infer<typeof runRow>;

export class RemoteRuns {
  constructor(private readonly database: Database) {}

  add(run: Pick<RemoteRun, "name" | "projectId" | "remote" | "createdAtMs">): number {
    return this.database.insert("remoteRuns", run);
  }

  update(id: number, changes: Partial<RemoteRun>): void {
    this.database.update("remoteRuns", id, changes);
  }

  remove(id: number): void {
    this.database.write("DELETE FROM remoteRuns WHERE id = ?", id);
  }

  named(name: string): RemoteRun | undefined {
    return this.#where("name = ?", name)[0];
  }

  ofSession(sessionId: number): RemoteRun | undefined {
    return this.#where("sessionId = ?", sessionId)[0];
  }

  /** Those whose session has no ending on record. */
  open(): RemoteRun[] {
    return this.#where("sessionId IN (SELECT id FROM sessions WHERE endedAtMs IS NULL)");
  }

  /** Those that no lease and no session needs any more. */
  over(): RemoteRun[] {
    return this.#where(`NOT EXISTS (SELECT 1 FROM worktrees WHERE lease ->> 'id' = name)
      AND NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = sessionId AND endedAtMs IS NULL)`);
  }

  #where(condition: string, ...values: unknown[]): RemoteRun[] {
    return this.database.all(runRow, `SELECT * FROM remoteRuns WHERE ${condition}`, ...values);
  }
}
