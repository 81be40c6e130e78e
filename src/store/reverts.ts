import * as z from "zod";
import { type Reverts, revertsAmong } from "../core/tasks/fate";
import { taskStates } from "../core/tasks/task";
import type { Database } from "./database";

const revertRow = z.object({ id: z.number(), undoes: z.number(), state: z.enum(taskStates) });

/** All of them in one query, for a reader that asks about many tasks. */
export function allReverts(database: Database): Reverts {
  const sql = "SELECT id, undoes, state FROM tasks WHERE undoes IS NOT NULL";
  return revertsAmong(database.all(revertRow, sql));
}
