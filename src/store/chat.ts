import * as z from "zod";
import { aboutSchema, buttonSchema } from "../core/chat/card";
import { type Delivery, deliveryStages } from "../core/chat/delivery";
import { obstacleSchema } from "../core/tasks/wait";
import { type Database, flag, json } from "./database";

const cardRow = z.object({
  id: z.number(),
  text: z.string(),
  hasHeading: flag,
  buttons: json(z.array(z.array(buttonSchema))),
  about: json(aboutSchema),
  isSilent: flag,
  replyTo: z.number().nullable(),
  /** Its number in the chat, once it has been sent. */
  messageId: z.number().nullable(),
  /** Goes up with each change. The chat shows `sentVersion`. */
  version: z.number(),
  sentVersion: z.number(),
  atMs: z.number(),
});

export type StoredCard = z.infer<typeof cardRow>;

const DUE = "version > sentVersion";

/** What the bot has said, and what it has yet to say. */
class ChatCards {
  constructor(private readonly database: Database) {}

  add(card: Omit<StoredCard, "id" | "messageId" | "version" | "sentVersion">): number {
    return this.database.insert("chatCards", card);
  }

  update(id: number, changes: Partial<StoredCard>): void {
    this.database.update("chatCards", id, changes);
  }

  find(id: number): StoredCard | undefined {
    return this.#where("id = ?", id)[0];
  }

  inChat(messageId: number): StoredCard | undefined {
    return this.#where("messageId = ?", messageId)[0];
  }

  ofAlbum(album: string): StoredCard | undefined {
    return this.#where("about ->> 'album' = ? ORDER BY id DESC LIMIT 1", album)[0];
  }

  nextDue(): StoredCard | undefined {
    return this.#where(`${DUE} ORDER BY id LIMIT 1`)[0];
  }

  dueCount(): number {
    return this.database.value(z.number(), `SELECT count(*) FROM chatCards WHERE ${DUE}`);
  }

  /** Those that still offer a vote. */
  ofBallots(): StoredCard[] {
    return this.#where("buttons != '[]' AND about ->> 'ballot' AND about ->> 'held' IS NULL");
  }

  dropBefore(atMs: number): void {
    this.database.write("DELETE FROM chatCards WHERE atMs < ?", atMs);
  }

  #where(condition: string, ...values: unknown[]): StoredCard[] {
    return this.database.all(cardRow, `SELECT * FROM chatCards WHERE ${condition}`, ...values);
  }
}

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
