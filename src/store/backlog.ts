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
  /** 0 unless it is a retrospective's proposal, which is one more than the task that it came from. */
  generation: z.number(),
  /** With "line" it would change roles, workflows or gates. */
  target: z.enum(["project", "line"]),
  /** How often a validator has been asked, the latest such task, and when one may be asked again. */
  validations: z.number(),
  validatedBy: z.number().nullable(),
  notBeforeMs: z.number(),
});

/** Work that is known of, and that nobody has asked for yet. */
export type BacklogItem = z.infer<typeof itemRow>;

type NewItem = Pick<BacklogItem, "projectId" | "kind" | "text" | "detail" | "fromTask" | "atMs"> &
  Partial<Pick<BacklogItem, "generation" | "target">>;

export class Backlog {
  constructor(private readonly database: Database) {}

  /** An item that is open, or whose task is, is not listed again. A debt's detail may vary. */
  add(item: NewItem): number {
    const same = `SELECT backlog.* FROM backlog LEFT JOIN tasks ON tasks.id = queuedAs
      WHERE backlog.projectId = ? AND kind = ? AND text = ? AND (? OR detail = ?)
        AND (backlog.state = 'open' OR (backlog.state = 'queued' AND NOT finished))`;
    const { projectId, kind, text, detail } = item;
    const values = [projectId, kind, text, kind === "debt", detail];
    const known = this.database.first(itemRow, same, ...values);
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

  /** Newest first: those that are open, and those whose task is not done, even if it was cancelled. */
  unfinishedIdeas(projectId: number): BacklogItem[] {
    const sql = `SELECT backlog.* FROM backlog LEFT JOIN tasks ON tasks.id = queuedAs
      WHERE backlog.projectId = ? AND kind = 'idea'
        AND (backlog.state = 'open' OR (backlog.state = 'queued' AND tasks.state != 'done'))
      ORDER BY backlog.id DESC`;
    return this.database.all(itemRow, sql, projectId);
  }

  /** Whatever became of them, newest first. */
  latestIdeas(projectId: number, max: number): BacklogItem[] {
    const sql =
      "SELECT * FROM backlog WHERE projectId = ? AND kind = 'idea' ORDER BY id DESC LIMIT ?";
    return this.database.all(itemRow, sql, projectId, max);
  }

  /** Of every project. Those that no validator has seen come first, then the oldest. */
  openProposals(): BacklogItem[] {
    const sql =
      "SELECT * FROM backlog WHERE state = 'open' AND generation > 0 ORDER BY validations, id";
    return this.database.all(itemRow, sql);
  }

  update(id: number, changes: Partial<BacklogItem>): void {
    this.database.update("backlog", id, changes);
  }
}
