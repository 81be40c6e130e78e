import * as z from "zod";
import type { Database } from "./database";

const eventRow = z.object({
  id: z.number(),
  projectId: z.number(),
  taskId: z.number().nullable(),
  atMs: z.number(),
  text: z.string(),
});

/** One line of history, in the operator's words. */
export type Event = z.infer<typeof eventRow>;

export class Events {
  constructor(private readonly database: Database) {}

  /** A task that is woken only to wait for the same reason says so once. */
  add(event: Omit<Event, "id">): void {
    const latest = "SELECT * FROM events WHERE taskId = ? ORDER BY id DESC LIMIT 1";
    if (this.database.first(eventRow, latest, event.taskId)?.text === event.text) return;
    this.database.insert("events", event);
  }

  ofTask(taskId: number): Event[] {
    return this.database.all(eventRow, "SELECT * FROM events WHERE taskId = ? ORDER BY id", taskId);
  }

  after(id: number): Event[] {
    return this.database.all(eventRow, "SELECT * FROM events WHERE id > ? ORDER BY id", id);
  }

  latestId(): number {
    return this.database.value(z.number(), "SELECT coalesce(max(id), 0) FROM events");
  }
}
