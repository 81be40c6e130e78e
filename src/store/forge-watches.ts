import * as z from "zod";
import { forgeHoldUpSchema, obstacleSchema } from "../core/tasks/wait";
import { type Database, json } from "./database";

const watchSchema = z.object({
  host: z.string().nullable().default(null),
  /** When trunk and the issues are next polled. */
  lookAtMs: z.number().default(0),
  /** Nothing is asked of the forge until `untilMs`. A rate limit holds even against a retry. */
  hold: forgeHoldUpSchema
    .extend({
      untilMs: z.number(),
      isRateLimit: z.boolean(),
      /** How many there have been in a row. */
      count: z.number(),
    })
    .nullable()
    .default(null),
  /** Issues with this label are imported as they appear. */
  label: z.string().nullable().default(null),
  /** The issues that were not imported, so that each is reported once. */
  turnedDown: z.array(z.number()).default([]),
  /** The links whose issues the forge has refused to take. */
  setAside: z.array(z.number()).default([]),
  /** Why issues could not be read or filed at the last poll. */
  fault: obstacleSchema.nullable().default(null),
});

const watchRow = z.object({ state: json(watchSchema) });

/** How a project stands with its forge. */
export type ForgeWatch = z.infer<typeof watchSchema>;

export class ForgeWatches {
  constructor(private readonly database: Database) {}

  /** Undefined for a project that has never needed its forge. */
  find(projectId: number): ForgeWatch | undefined {
    const sql = "SELECT state FROM forgeWatches WHERE projectId = ?";
    return this.database.first(watchRow, sql, projectId)?.state;
  }

  update(projectId: number, changes: Partial<ForgeWatch>): void {
    this.database.transaction(() => {
      const state = watchSchema.parse({ ...this.find(projectId), ...changes });
      this.database.write("INSERT OR REPLACE INTO forgeWatches VALUES (?, ?)", projectId, state);
    });
  }
}
