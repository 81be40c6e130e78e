import * as z from "zod";
import { type Delivery, deliveryStages } from "../core/chat/delivery";
import { obstacleSchema } from "../core/tasks/wait";
import { ChatCards } from "./chat-cards";
import { type Database, json } from "./database";

const named = json(z.object({ id: z.number(), name: z.string() })).nullable();

const linkRow = z.object({
  bot: named,
  /** The pairing code that is on offer. Only its hash is kept. */
  code: json(z.object({ hash: z.string(), expiresAtMs: z.number() })).nullable(),
  user: named,
  /** Where a message with no prefix goes. */
  projectId: z.number().nullable(),
  aliases: json(z.array(z.tuple([z.string(), z.number().nullable()]))),
  /** Tasks that finished before this are not announced. */
  newsSinceMs: z.number(),
  /** Why the engine cannot reach Telegram. */
  obstacle: json(obstacleSchema).nullable(),
});
export type Link = z.infer<typeof linkRow>;

const deliveryRow: z.ZodType<Delivery> = z.object({
  id: z.number(),
  taskId: z.number(),
  cardId: z.number(),
  sessionId: z.number().nullable(),
  afterSession: z.number(),
  stage: z.enum(deliveryStages),
  atMs: z.number(),
});

/** The chat with the operator's phone. */
export class Chat {
  readonly cards: ChatCards;

  constructor(private readonly database: Database) {
    this.cards = new ChatCards(database);
  }

  link(): Link {
    return this.database.one(linkRow, "SELECT * FROM chatLink");
  }

  updateLink(changes: Partial<Link>): void {
    this.database.update("chatLink", 1, changes);
  }

  /** A mark says that something was done, which must not be done twice. */
  isMarked(key: string): boolean {
    return this.database.exists("SELECT 1 FROM chatMarks WHERE key = ?", key);
  }

  mark(key: string, atMs: number): void {
    this.database.write("INSERT OR REPLACE INTO chatMarks VALUES (?, ?)", key, atMs);
  }

  dropMarks(prefix: string, beforeMs: number): void {
    const sql = "DELETE FROM chatMarks WHERE key LIKE ? AND atMs < ?";
    this.database.write(sql, `${prefix}%`, beforeMs);
  }

  /** Leaves out advisory tasks, and items that landed nothing, which their parent reports. */
  doneSince(projectId: number, sinceMs: number): number[] {
    const sql = `SELECT id FROM tasks WHERE finished AND projectId = ? AND changedAtMs >= ?
      AND state = 'done' AND NOT isAdvisory AND (parent IS NULL OR "commit" IS NOT NULL)
      ORDER BY changedAtMs, id`;
    return this.database.column(z.number(), sql, projectId, sinceMs);
  }

  deliveries(): Delivery[] {
    return this.database.all(deliveryRow, "SELECT * FROM chatDeliveries ORDER BY id");
  }

  addDelivery(delivery: Delivery): void {
    this.database.insert("chatDeliveries", delivery);
  }

  updateDelivery(id: number, changes: Partial<Delivery>): void {
    this.database.update("chatDeliveries", id, changes);
  }

  dropDelivery(id: number): void {
    this.database.write("DELETE FROM chatDeliveries WHERE id = ?", id);
  }
}
