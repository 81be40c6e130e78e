// Which pages of the work branch are out of date. Their text is made when they are written.
import * as z from "zod";
import type { Database } from "./database";

const duePageRow = z.object({
  id: z.number(),
  projectId: z.number(),
  kind: z.enum(["contract", "round", "report", "ballot", "note", "scorecard"]),
  /** A task's id, a ballot's, a note's, or the midnight that starts a scorecard's day. */
  subject: z.number(),
});

export type DuePage = z.infer<typeof duePageRow>;

export class DuePages {
  constructor(private readonly database: Database) {}

  /** One that is already due gets a new id, so a write under way does not clear it. */
  markDue(projectId: number, kind: DuePage["kind"], subject: number): void {
    this.database.insert("duePages", { projectId, kind, subject });
  }

  /** For a repository that has lost the branch. Of the scorecards, only the next is written. */
  markAllDue(projectId: number): void {
    const ofTasks = (table: string): string =>
      `tasks WHERE id IN (SELECT taskId FROM ${table}) AND`;
    const sources = {
      contract: "tasks WHERE",
      round: ofTasks("gateResults UNION SELECT taskId FROM messages"),
      report: ofTasks("conclusions"),
      ballot: "ballots WHERE",
      note: "notes WHERE isLatest AND",
    };
    for (const [kind, source] of Object.entries(sources)) {
      const rows = `SELECT projectId, ?, id FROM ${source} projectId = ?`;
      const sql = `INSERT INTO duePages (projectId, kind, subject) ${rows}`;
      this.database.write(sql, kind, projectId);
    }
  }

  due(projectId: number, max: number): DuePage[] {
    const sql = "SELECT * FROM duePages WHERE projectId = ? ORDER BY id LIMIT ?";
    return this.database.all(duePageRow, sql, projectId, max);
  }

  isDue(projectId: number, kind: DuePage["kind"], subject: number): boolean {
    const sql = "SELECT 1 FROM duePages WHERE projectId = ? AND kind = ? AND subject = ?";
    return this.database.exists(sql, projectId, kind, subject);
  }

  clear(duePages: readonly DuePage[]): void {
    for (const { id } of duePages) this.database.write("DELETE FROM duePages WHERE id = ?", id);
  }
}
