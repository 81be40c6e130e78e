// Tasks with their agent sessions, read in bulk for reports.
import * as z from "zod";
import { tokensSchema } from "../core/capacity/cost";
import { grouped } from "../core/grouping";
import type { TaskFact } from "../core/report/figures";
import { standingOf } from "../core/tasks/fate";
import { taskStates } from "../core/tasks/task";
import { outcomeSchema } from "../core/workflows/session";
import { type Database, flag, json } from "./database";
import { allReverts } from "./reverts";
import { chargeRow, IS_CHARGED } from "./sessions";

const taskRow = z.object({
  id: z.number(),
  project: z.string(),
  title: z.string(),
  state: z.enum(taskStates),
  undoes: z.number().nullable(),
  isStopped: flag,
  commit: z.string().nullable(),
  createdAtMs: z.number(),
  changedAtMs: z.number(),
});

const sessionRow = chargeRow.extend({
  taskId: z.number(),
  channel: z.string(),
  model: z.string(),
  builds: flag,
  ending: z.enum(outcomeSchema.options.map(({ shape }) => shape.kind.value)),
  stoppedToAsk: flag,
  tokens: json(tokensSchema).nullable(),
  endedAtMs: z.number(),
});

const ACTIVE_TASKS = `SELECT id FROM tasks WHERE changedAtMs >= ?
  UNION SELECT taskId FROM sessions WHERE endedAtMs >= ? AND ${IS_CHARGED}`;

const TASKS = `SELECT tasks.id, root AS project, title, state, undoes, "commit",
    createdAtMs, changedAtMs, (wait ->> '$.wake.by' IS 'operator'
      OR (wait ->> '$.topic' IS 'stopped' AND build ->> '$.report.status' IS 'done')) AS isStopped
  FROM tasks JOIN projects ON projects.id = projectId
  WHERE tasks.id IN (${ACTIVE_TASKS}) ORDER BY tasks.id`;

const SESSIONS = `SELECT taskId, channel, coalesce(model, 'unknown') AS model, edits AS builds,
    outcome ->> 'kind' AS ending, outcome ->> '$.output.status' IS 'escalate' AS stoppedToAsk,
    costUsd, isEstimate, billing, tokens, endedAtMs
  FROM sessions WHERE ${IS_CHARGED} AND taskId IN (${ACTIVE_TASKS}) ORDER BY taskId, id`;

export class History {
  constructor(private readonly database: Database) {}

  /** The tasks that changed, or had a session end, since then. `project` is the project's root. */
  since(sinceMs: number): TaskFact[] {
    return this.database.read(() => {
      const sessions = this.database.all(sessionRow, SESSIONS, sinceMs, sinceMs);
      const byTask = grouped(sessions, ({ taskId }) => taskId);
      const tasks = this.database.all(taskRow, TASKS, sinceMs, sinceMs);
      const reverts = allReverts(this.database);
      return tasks.map((task) => {
        const { fate } = standingOf(task, reverts);
        return { ...task, fate, sessions: byTask.get(task.id) ?? [] };
      });
    });
  }

  startMs(): number | undefined {
    const sql = "SELECT createdAtMs FROM tasks ORDER BY createdAtMs LIMIT 1";
    return this.database.column(z.number(), sql)[0];
  }

  /** Differs once any process has moved a task or ended a session. It is cheap to ask. */
  stamp(): string {
    const sql = `SELECT (SELECT count(*) || ' ' || coalesce(sum(changedAtMs), 0) FROM tasks)
      || ' ' || (SELECT count(endedAtMs) FROM sessions)`;
    return this.database.value(z.string(), sql);
  }
}
