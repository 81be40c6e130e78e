import * as z from "zod";
import { type Database, json } from "./database";

const leaseSchema = z.object({
  /** Unique to this lease. It names the sessions run under it. */
  id: z.string(),
  /** Null when the merge queue holds it. */
  taskId: z.number().nullable(),
  /** What it was taken for. Asking again with the same purpose finds the same lease. */
  purpose: z.string(),
  /** Checked out and set up. Until then, nothing but the set-up command may run in it. */
  ready: z.boolean(),
  /** What was copied in from the operator's checkout, which is never committed. */
  copied: z.array(z.string()),
  /** The stamp that the worktree earns if the set-up command now running in it succeeds. */
  installing: z.string().optional(),
  /** A person may have it open, so it has left its pool for good. It goes when its task is swept. */
  isOperators: z.boolean().optional(),
});

const worktreeRow = z.object({
  id: z.number(),
  projectId: z.number(),
  /** No agent runs in a worktree that checks run in. */
  pool: z.enum(["agents", "checks"]),
  /** Git's folder for it; null until it has been made whole. */
  gitDir: z.string().nullable(),
  setupStamp: z.string().nullable(),
  /** What the set-up command left there. It survives cleaning and is never committed. */
  kept: json(z.array(z.string())),
  lease: json(leaseSchema).nullable(),
});

export type Worktree = z.infer<typeof worktreeRow>;
export type Lease = z.infer<typeof leaseSchema>;

export class Worktrees {
  constructor(private readonly database: Database) {}

  get(id: number): Worktree {
    const found = this.database.first(worktreeRow, "SELECT * FROM worktrees WHERE id = ?", id);
    if (!found) throw new Error(`There is no worktree ${id}.`);
    return found;
  }

  ofProject(projectId: number): Worktree[] {
    const sql = "SELECT * FROM worktrees WHERE projectId = ? ORDER BY id";
    return this.database.all(worktreeRow, sql, projectId);
  }

  add(projectId: number, pool: Worktree["pool"]): Worktree {
    return this.get(this.database.insert("worktrees", { projectId, pool }));
  }

  update(id: number, changes: Partial<Worktree>): Worktree {
    this.database.update("worktrees", id, changes);
    return this.get(id);
  }

  remove(id: number): void {
    this.database.write("DELETE FROM worktrees WHERE id = ?", id);
  }
}
