import * as z from "zod";
import { type Database, json } from "./database";

const footprintRow = z.object({
  taskId: z.number(),
  paths: json(z.array(z.string())),
  /** Lock files are not counted. */
  linesAdded: z.number(),
  linesRemoved: z.number(),
  /** Trunk's tree without the change and with it. Once it lands, without and with its whole batch. */
  treeBefore: z.string(),
  treeAfter: z.string(),
});

/** The size and reach of a change that has passed its gates. */
export type Footprint = z.infer<typeof footprintRow>;

export class Footprints {
  constructor(private readonly database: Database) {}

  set(footprint: Footprint): void {
    this.database.write("DELETE FROM footprints WHERE taskId = ?", footprint.taskId);
    this.database.insert("footprints", footprint);
  }

  of(taskId: number): Footprint | undefined {
    return this.database.first(footprintRow, "SELECT * FROM footprints WHERE taskId = ?", taskId);
  }

  /** Of the project's tasks that landed at that time or later. */
  landedSince(projectId: number, sinceMs: number): Footprint[] {
    const sql = `SELECT footprints.* FROM tasks JOIN footprints ON taskId = id
      WHERE finished AND projectId = ? AND changedAtMs >= ? AND state = 'done' ORDER BY changedAtMs`;
    return this.database.all(footprintRow, sql, projectId, sinceMs);
  }
}
