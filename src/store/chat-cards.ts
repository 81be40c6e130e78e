import * as z from "zod";
import { aboutSchema, buttonSchema } from "../core/chat/card";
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
export class ChatCards {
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
