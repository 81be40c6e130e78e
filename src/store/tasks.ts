import * as z from "zod";
import { grouped } from "../core/grouping";
import type { Dependency } from "../core/tasks/dispatch";
import { type Link, undoingOf } from "../core/tasks/fate";
import type { Filterable } from "../core/tasks/filter";
import { CHORE_NUMBERS_AFTER } from "../core/tasks/numbers";
import {
  buildSchema,
  countersSchema,
  originSchema,
  progressSchema,
  type Task,
  type TaskFields,
  taskStates,
} from "../core/tasks/task";
import { waitSchema } from "../core/tasks/wait";
import type { Contract } from "../core/contract";
import { randomId } from "../system/random-id";
import { type Database, flag, json } from "./database";
import { RowMemo } from "./row-memo";

const taskRow = z.object({
  id: z.number(),
  uid: z.string(),
  projectId: z.number(),
  target: z.string().nullable(),
  title: z.string(),
  workflow: z.string(),
  priority: z.number(),
  stream: z.string().nullable(),
  fixesTrunk: flag,
  undoes: z.number().nullable(),
  parent: z.number().nullable(),
  generation: z.number(),
  isSelfFiled: flag,
  isAdvisory: flag,
  budgetUsd: z.number().nullable(),
  state: z.enum(taskStates),
  wait: json(waitSchema).nullable(),
  origin: json(originSchema),
  progress: json(progressSchema),
  counters: json(countersSchema),
  build: json(buildSchema),
  commit: z.string().nullable(),
  createdAtMs: z.number(),
  changedAtMs: z.number(),
}) satisfies z.ZodType<TaskFields>;

const headingRow = taskRow.pick({
  id: true,
  title: true,
  workflow: true,
  state: true,
  stream: true,
});

const texts = json(z.array(z.string()));
const contractRow = z.object({ body: z.string(), criteria: texts, allow: texts });
const dependencyRow = z.object({ id: z.number(), state: z.enum(taskStates) });
const linkRow = dependencyRow.extend({ taskId: z.number() });

const FINISHED = "finished AND projectId = ? AND NOT isAdvisory";
const FINISHED_NEWEST_FIRST = `${FINISHED} ORDER BY changedAtMs DESC, id DESC`;

declare const isChecked: unique symbol;
/** Only `engine/state/transitions.ts` makes one, so nothing else can save a task. */
export type CheckedTask = Task & { readonly [isChecked]: true };

export class Tasks {
  readonly #open: RowMemo<typeof taskRow>;

  constructor(private readonly database: Database) {
    this.#open = new RowMemo(database, taskRow, "tasks WHERE NOT finished ORDER BY id");
  }

  find(id: number): Task | undefined {
    return this.#where("id = ?", id)[0];
  }

  get(id: number): Task {
    const task = this.find(id);
    if (!task) throw new Error(`There is no task ${id}.`);
    return task;
  }

  withKey(projectId: number, key: string): Task | undefined {
    return this.#where("projectId = ? AND key = ?", projectId, key)[0];
  }

  /** Neither done nor cancelled, in every project. */
  open(): Task[] {
    return this.#open.all() as Task[];
  }

  openIn(projectId: number): Task[] {
    return this.open().filter((task) => task.projectId === projectId);
  }

  ofProject(projectId: number): Task[] {
    return this.#where("projectId = ? ORDER BY id", projectId);
  }

  latestFinished(projectId: number, max: number): Task[] {
    return this.#where(`${FINISHED_NEWEST_FIRST} LIMIT ?`, projectId, max);
  }

  countFinished(projectId: number): number {
    const sql = `SELECT count(*) FROM tasks WHERE ${FINISHED}`;
    return this.database.value(z.number(), sql, projectId);
  }

  /** Only the words of each are read, newest first. */
  finishedHeadings(projectId: number): Filterable[] {
    const sql = `SELECT id, title, workflow, state, stream FROM tasks WHERE ${FINISHED_NEWEST_FIRST}`;
    return this.database.all(headingRow, sql, projectId);
  }

  toSweep(finishedBeforeMs: number, max: number): Task[] {
    const due = "finished AND NOT swept AND changedAtMs < ? LIMIT ?";
    return this.#where(due, finishedBeforeMs, max);
  }

  /** Those that may yet go on from their work: the open, and the cancelled that are not swept. */
  resumable(projectId: number): Task[] {
    return this.#where("projectId = ? AND state != 'done' AND NOT swept ORDER BY id", projectId);
  }

  isSwept(id: number): boolean {
    return this.database.exists("SELECT 1 FROM tasks WHERE id = ? AND swept AND finished", id);
  }

  markSwept(id: number): void {
    this.database.update("tasks", id, { swept: true });
  }

  add(
    task: Omit<Task, "id" | "uid">,
    key: string | null,
    contract: Contract,
    isChore = false,
  ): Task {
    return this.database.transaction(() => {
      const tasks = this.#lastNumber("tasks") + (isChore ? 0 : 1);
      const chores = this.#lastNumber("chores") + (isChore ? 1 : 0);
      const id = isChore ? CHORE_NUMBERS_AFTER + chores : tasks;
      this.database.insert("tasks", { ...task, id, uid: randomId(), key });
      // SQLite has just raised its count of tasks to the highest id, which may be a chore's.
      this.database.write("DELETE FROM sqlite_sequence WHERE name IN ('tasks', 'chores')");
      const counts = `INSERT INTO sqlite_sequence
        VALUES ('tasks', CAST(? AS INTEGER)), ('chores', CAST(? AS INTEGER))`;
      this.database.write(counts, tasks, chores);
      this.amend(id, contract);
      return this.get(id);
    });
  }

  save({ id, ...task }: CheckedTask, changedAtMs: number): void {
    this.database.update("tasks", id, { ...task, changedAtMs, swept: false });
  }

  /** The latest version. */
  contract(id: number): Contract {
    const found = this.contracts(id).at(-1);
    if (!found) throw new Error(`Task ${id} has no contract.`);
    return found;
  }

  /** Every version, oldest first. */
  contracts(id: number): Contract[] {
    const sql = "SELECT * FROM contracts WHERE taskId = ? ORDER BY version";
    return this.database.all(contractRow, sql, id);
  }

  /** Returns the new version's number. */
  amend(taskId: number, contract: Contract): number {
    const version = this.contracts(taskId).length + 1;
    this.database.insert("contracts", { taskId, version, ...contract });
    return version;
  }

  /** A task has one at most. */
  revertOf(id: number): Task | undefined {
    return this.#where("undoes = ?", id)[0];
  }

  /** The revert that keeps this task's work off trunk, or is on its way to. */
  undoing(id: number): Link | undefined {
    return undoingOf(id, this);
  }

  /** The priority that puts a task ahead of every open one. */
  frontPriority(): number {
    const sql = "SELECT max(0, coalesce(max(priority) + 1, 0)) FROM tasks WHERE NOT finished";
    return this.database.value(z.number(), sql);
  }

  hasStream(projectId: number, stream: string): boolean {
    const sql = "SELECT 1 FROM tasks WHERE projectId = ? AND stream = ?";
    return this.database.exists(sql, projectId, stream);
  }

  /** Those that Millwright filed itself and that are open, or have moved since then. */
  selfFiledSince(sinceMs: number): Task[] {
    return this.#where("isSelfFiled AND (changedAtMs >= ? OR NOT finished)", sinceMs);
  }

  itemsOf(id: number): Task[] {
    return this.#where("parent = ? ORDER BY id", id);
  }

  dependents(id: number): Task[] {
    return this.#where("id IN (SELECT taskId FROM dependencies WHERE afterId = ?)", id);
  }

  dependencies(id: number): Dependency[] {
    const sql = "SELECT id, state FROM dependencies JOIN tasks ON id = afterId WHERE taskId = ?";
    return this.database.all(dependencyRow, sql, id);
  }

  /** Those of every open task, in one query. */
  openDependencies(): (id: number) => Dependency[] {
    const sql = `SELECT taskId, earlier.id, earlier.state FROM tasks
      JOIN dependencies ON taskId = tasks.id JOIN tasks AS earlier ON earlier.id = afterId
      WHERE NOT tasks.finished ORDER BY tasks.id, afterId`;
    const byTask = grouped(this.database.all(linkRow, sql), ({ taskId }) => taskId);
    return (id) => byTask.get(id) ?? [];
  }

  dependencyIds(id: number): number[] {
    return this.dependencies(id).map((dependency) => dependency.id);
  }

  setDependencies(taskId: number, after: readonly number[]): void {
    this.database.write("DELETE FROM dependencies WHERE taskId = ?", taskId);
    for (const afterId of new Set(after)) this.database.insert("dependencies", { taskId, afterId });
  }

  /** Every task that still waits for `id` waits for `others` instead. */
  replaceDependency(id: number, others: readonly number[]): void {
    for (const dependent of this.dependents(id).filter(({ state }) => state !== "done")) {
      const rest = this.dependencies(dependent.id).filter((dependency) => dependency.id !== id);
      this.setDependencies(dependent.id, [...rest.map((dependency) => dependency.id), ...others]);
    }
  }

  /** Both counts are kept where a restore makes every number skip ahead. */
  #lastNumber(name: "tasks" | "chores"): number {
    const sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?";
    return this.database.value(z.number(), sql, name);
  }

  #where(condition: string, ...values: unknown[]): Task[] {
    const sql = `SELECT * FROM tasks WHERE ${condition}`;
    return this.database.all(taskRow, sql, ...values) as Task[];
  }
}
