import * as z from "zod";
import type { Database } from "./database";

const itemRow = z.object({
  id: z.number(),
  projectId: z.number(),
  kind: z.enum(["debt"]),
  text: z.string(),
  detail: z.string(),
  /** The task that left it. */
  fromTask: z.number().nullable(),
  state: z.enum(["open", "queued", "dropped"]),
  /** The task that it was turned into. */
  queuedAs: z.number().nullable(),
  atMs: z.number(),
});

/** Work that is known of, and that nobody has asked for yet. */
export type BacklogItem = z.infer<typeof itemRow>;

export class Backlog {
  constructor(private readonly database: Database) {}

  /** An item that is open, or whose task is, is not listed again. */
  add(item: Omit<BacklogItem, "id" | "state" | "queuedAs">): void {
    const isKnown = `SELECT 1 FROM backlog LEFT JOIN tasks ON tasks.id = queuedAs
      WHERE backlog.projectId = ? AND text = ? AND (backlog.state = 'open' OR NOT finished)`;
    if (this.database.exists(isKnown, item.projectId, item.text)) return;
    this.database.insert("backlog", { ...item, state: "open" });
  }

  find(id: number): BacklogItem | undefined {
    return this.database.first(itemRow, "SELECT * FROM backlog WHERE id = ?", id);
  }

  open(projectId: number): BacklogItem[] {
    const sql = "SELECT * FROM backlog WHERE state = 'open' AND projectId = ? ORDER BY id";
    return this.database.all(itemRow, sql, projectId);
  }

  update(id: number, changes: Partial<BacklogItem>): void {
    this.database.update("backlog", id, changes);
  }
}
