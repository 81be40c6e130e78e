import * as z from "zod";
import { billings, tokensSchema } from "../core/capacity/cost";
import { outcomeSchema } from "../core/workflows/session";
import { randomId } from "../system/random-id";
import { type Database, flag, json } from "./database";
import { RowMemo } from "./row-memo";

const sessionRow = z.object({
  id: z.number(),
  /** Names its folder. */
  uid: z.string(),
  /** Names what it was run for, so that nothing is run twice. */
  key: z.string(),
  projectId: z.number(),
  /** Null when the merge queue ran it. */
  taskId: z.number().nullable(),
  attempt: z.number(),
  round: z.number(),
  worktreeId: z.number(),
  /** What the operator sees while it runs. */
  activity: z.string(),
  /** Null for set-up and checks, as is all that concerns a model. */
  role: z.string().nullable(),
  edits: flag,
  channel: z.string().nullable(),
  model: z.string().nullable(),
  /** The name that the settings give that model. */
  modelName: z.string().nullable(),
  lineage: z.string().nullable(),
  /** Claude Code's own id for it, where a later phase may resume it. */
  threadId: z.string().nullable(),
  /** Why it got this model. */
  routing: z.string().nullable(),
  /** Who is billed, in words. */
  account: z.string().nullable(),
  billing: z.enum(billings).nullable(),
  price: json(tokensSchema).nullable(),
  reservedUsd: z.number().nullable(),
  costUsd: z.number().nullable(),
  /** What budgets count where the cost is unknown but the tokens are not. */
  assumedUsd: z.number().nullable(),
  isEstimate: flag,
  /** A strict budget goes on although the cost is unknown. */
  isAccepted: flag,
  tokens: json(tokensSchema).nullable(),
  outcome: json(outcomeSchema).nullable(),
  startedAtMs: z.number(),
  endedAtMs: z.number().nullable(),
});

export type Session = z.infer<typeof sessionRow>;

export type NewSession = Pick<Session, "key" | "worktreeId" | "activity" | "edits"> &
  Partial<Session>;

export const chargeRow = sessionRow.pick({ costUsd: true, isEstimate: true, billing: true });

/** An agent's session that has ended, whether or not its cost is known. */
export const IS_CHARGED = "channel IS NOT NULL AND outcome IS NOT NULL";

/** A condition that binds the task's id twice. */
export const OF_TASK_AND_ITEMS =
  "taskId IN (SELECT ? UNION ALL SELECT id FROM tasks WHERE parent = ?)";

export class Sessions {
  readonly #open: RowMemo<typeof sessionRow>;

  constructor(private readonly database: Database) {
    this.#open = new RowMemo(database, sessionRow, "sessions WHERE endedAtMs IS NULL ORDER BY id");
  }

  add(
    session: NewSession &
      Pick<Session, "projectId" | "taskId" | "attempt" | "round" | "startedAtMs">,
  ): number {
    return this.database.insert("sessions", { ...session, uid: randomId() });
  }

  update(id: number, changes: Partial<Session>): void {
    this.database.update("sessions", id, changes);
  }

  get(id: number): Session {
    const [found] = this.#where("id = ?", id);
    if (!found) throw new Error(`There is no session ${id}.`);
    return found;
  }

  uidOf(id: number): string {
    return this.database.value(z.string(), "SELECT uid FROM sessions WHERE id = ?", id);
  }

  threadIds(): string[] {
    return this.database.column(z.string(), "SELECT threadId FROM sessions WHERE threadId NOTNULL");
  }

  unsweptUids(): string[] {
    return this.database.column(z.string(), "SELECT uid FROM sessions WHERE NOT swept");
  }

  withKey(key: string): Session | undefined {
    return this.#where("key = ?", key)[0];
  }

  /** Those with no ending on record. */
  open(): Session[] {
    return this.#open.all();
  }

  ofTask(taskId: number): Session[] {
    return this.#where("taskId = ? ORDER BY id", taskId);
  }

  ofTaskAndItems(taskId: number): Session[] {
    return this.#where(`${OF_TASK_AND_ITEMS} ORDER BY id`, taskId, taskId);
  }

  /** Of every model that has edited the task's work. */
  builderLineages(taskId: number): string[] {
    const sql = `SELECT DISTINCT lineage FROM sessions
      WHERE taskId = ? AND edits AND lineage IS NOT NULL`;
    return this.database.column(z.string(), sql, taskId);
  }

  /** A task that is still open keeps its logs, however old. */
  toSweep(endedBeforeMs: number, max: number): Session[] {
    const isKept = "EXISTS (SELECT 1 FROM tasks WHERE tasks.id = taskId AND NOT finished)";
    const due = `NOT swept AND endedAtMs < ? AND NOT ${isKept} LIMIT ?`;
    return this.#where(due, endedBeforeMs, max);
  }

  markSwept(id: number): void {
    this.database.update("sessions", id, { swept: true });
  }

  #where(condition: string, ...values: unknown[]): Session[] {
    return this.database.all(sessionRow, `SELECT * FROM sessions WHERE ${condition}`, ...values);
  }
}
