import * as z from "zod";
import type { Database } from "./database";

const itemRow = z.object({
  id: z.number(),
  projectId: z.number(),
  kind: z.enum(["debt", "idea"]),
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

  /** An item that is open, or whose task is, is not listed again. A debt's detail may vary. */
  add(item: Omit<BacklogItem, "id" | "state" | "queuedAs">): number {
    const same = `SELECT backlog.* FROM backlog LEFT JOIN tasks ON tasks.id = queuedAs
      WHERE backlog.projectId = ? AND kind = ? AND text = ? AND (? OR detail = ?)
        AND (backlog.state = 'open' OR (backlog.state = 'queued' AND NOT finished))`;
    const { projectId, kind, text, detail } = item;
    const known = this.database.first(
      itemRow,
      same,
      projectId,
      kind,
      text,
      kind === "debt",
      detail,
    );
    return known?.id ?? this.database.insert("backlog", { ...item, state: "open" });
  }

  find(id: number): BacklogItem | undefined {
    return this.database.first(itemRow, "SELECT * FROM backlog WHERE id = ?", id);
  }

  open(projectId: number, kind: BacklogItem["kind"]): BacklogItem[] {
    const sql =
      "SELECT * FROM backlog WHERE state = 'open' AND projectId = ? AND kind = ? ORDER BY id";
    return this.database.all(itemRow, sql, projectId, kind);
  }

  /** Those that are open, and those whose task still is. */
  unfinishedIdeas(projectId: number): BacklogItem[] {
    const sql = `SELECT backlog.* FROM backlog LEFT JOIN tasks ON tasks.id = queuedAs
      WHERE backlog.projectId = ? AND kind = 'idea'
        AND (backlog.state = 'open' OR (backlog.state = 'queued' AND tasks.state != 'done'))
      ORDER BY backlog.id DESC`;
    return this.database.all(itemRow, sql, projectId);
  }

  update(id: number, changes: Partial<BacklogItem>): void {
    this.database.update("backlog", id, changes);
  }
}
