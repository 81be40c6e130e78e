import * as z from "zod";
import { type Ballot, ballotStates, optionSchema, topics } from "../core/decisions/ballot";
import { colours, type Fact, factSchema, keyOf } from "../core/decisions/facts";
import { type Database, flag, json } from "./database";

const ballotRow: z.ZodType<Ballot> = z.object({
  id: z.number(),
  projectId: z.number(),
  stream: z.string().nullable(),
  tasks: json(z.array(z.number())).transform((ids) => ids.toSorted((a, b) => a - b)),
  topic: z.enum(topics),
  colour: z.enum(colours),
  question: z.string(),
  options: json(z.array(optionSchema)),
  facts: json(z.array(factSchema)),
  advice: json(z.array(z.string())),
  isLasting: flag,
  state: z.enum(ballotStates),
  answer: z.string().nullable(),
  reason: z.string().nullable(),
  openedAtMs: z.number(),
  closesAtMs: z.number().nullable(),
  closedAtMs: z.number().nullable(),
});

const SELECT = `SELECT *,
  (SELECT json_group_array(taskId) FROM ballotTasks WHERE ballotId = id) AS tasks FROM ballots`;

export class Ballots {
  constructor(private readonly database: Database) {}

  add({ tasks, ...ballot }: Omit<Ballot, "id" | "answer" | "reason" | "closedAtMs">): Ballot {
    const id = this.database.insert("ballots", ballot);
    for (const taskId of tasks) this.join(id, taskId);
    return this.get(id);
  }

  update(id: number, changes: Partial<Omit<Ballot, "tasks">> & { recordedBy?: number }): void {
    this.database.update("ballots", id, changes);
  }

  join(id: number, taskId: number): void {
    this.database.write("INSERT OR IGNORE INTO ballotTasks VALUES (?, ?)", id, taskId);
  }

  leave(id: number, taskId: number): void {
    this.database.write("DELETE FROM ballotTasks WHERE ballotId = ? AND taskId = ?", id, taskId);
  }

  find(id: number): Ballot | undefined {
    return this.#where("id = ?", id)[0];
  }

  get(id: number): Ballot {
    const ballot = this.find(id);
    if (!ballot) throw new Error(`There is no ballot ${id}.`);
    return ballot;
  }

  /** It may include yellow ballots whose windows have closed while no engine ran. */
  open(projectId: number): Ballot[] {
    return this.#where("state = 'open' AND projectId = ?", projectId);
  }

  pastVetoWindow(nowMs: number): Ballot[] {
    const isOpen = "id IN (SELECT id FROM ballots INDEXED BY ballotsOpen WHERE state = 'open')";
    return this.#where(`${isOpen} AND closesAtMs <= ?`, nowMs);
  }

  openedSince(projectId: number, sinceMs: number): Ballot[] {
    return this.#where("projectId = ? AND openedAtMs >= ?", projectId, sinceMs);
  }

  /** What the operator or a panel has decided about the product, as against its routine. */
  latestSettled(projectId: number, max: number): Ballot[] {
    const isSettled = `topic = 'conclusion'
      OR (topic IN ('change', 'escalation') AND state IN ('answered', 'final', 'vetoed'))`;
    const latest = `SELECT id FROM ballots WHERE projectId = ? AND (${isSettled}) ORDER BY id DESC LIMIT ?`;
    return this.#where(`id IN (${latest})`, projectId, max);
  }

  /** The yellow ones about a new folder that are open or were vetoed. */
  onNewFolders(projectId: number): Ballot[] {
    const isUnsettled = "colour = 'yellow' AND state IN ('open', 'vetoed')";
    const hasFolder = "EXISTS (SELECT 1 FROM json_each(facts) WHERE value ->> 'folder' NOTNULL)";
    return this.#where(`projectId = ? AND ${isUnsettled} AND ${hasFolder}`, projectId);
  }

  ofTask(taskId: number): Ballot[] {
    return this.#where("id IN (SELECT ballotId FROM ballotTasks WHERE taskId = ?)", taskId);
  }

  /** Settled decisions of lasting value that no task has yet been filed to record. */
  unrecorded(projectId: number, closedBeforeMs: number): Ballot[] {
    const isDue = "isLasting AND recordedBy IS NULL AND state IN ('final', 'answered')";
    return this.#where(`projectId = ? AND ${isDue} AND closedAtMs < ?`, projectId, closedBeforeMs);
  }

  #where(condition: string, ...values: unknown[]): Ballot[] {
    return this.database.all(ballotRow, `${SELECT} WHERE ${condition} ORDER BY id`, ...values);
  }
}

const rulingRow = z.object({ ballotId: z.number(), isAllowed: flag });

export type Ruling = z.infer<typeof rulingRow>;

/** What has been decided about each fact, so that no question is asked twice. */
export class Rulings {
  constructor(private readonly database: Database) {}

  on(projectId: number, fact: Fact): Ruling | undefined {
    const sql = "SELECT * FROM rulings WHERE projectId = ? AND key = ?";
    return this.database.first(rulingRow, sql, projectId, keyOf(fact));
  }

  set({ id, projectId, facts }: Ballot, isAllowed: boolean): void {
    const sql = "INSERT OR REPLACE INTO rulings VALUES (?, ?, ?, ?)";
    for (const fact of facts) this.database.write(sql, projectId, keyOf(fact), id, isAllowed);
  }

  forget({ id, projectId }: Ballot): void {
    this.database.write("DELETE FROM rulings WHERE projectId = ? AND ballotId = ?", projectId, id);
  }
}
