import * as z from "zod";
import {
  type PullRequest,
  type PullState,
  pullStateSchema,
} from "../core/pull-requests/pull-request";
import type { Task } from "../core/tasks/task";
import { type Database, flag, json } from "./database";

const pullRow: z.ZodType<PullRequest> = z
  .object({
    id: z.number(),
    taskId: z.number(),
    isOver: flag,
    lookAtMs: z.number(),
    nudges: z.number(),
    state: json(pullStateSchema),
  })
  .transform(({ state, ...row }) => ({ ...state, ...row }));

export class PullRequests {
  constructor(private readonly database: Database) {}

  add({ id: taskId, projectId }: Task, state: z.input<typeof pullStateSchema>): void {
    this.database.insert("pullRequests", { projectId, taskId, state });
  }

  get(id: number): PullRequest {
    const [found] = this.#where("id = ?", id);
    if (!found) throw new Error(`There is no pull request ${id}.`);
    return found;
  }

  /** A task gets a new one when its last was closed. */
  latest(taskId: number): PullRequest | undefined {
    return this.#where("taskId = ? ORDER BY id DESC LIMIT 1", taskId)[0];
  }

  liveOf(taskId: number): PullRequest | undefined {
    return this.#where("taskId = ? AND NOT isOver", taskId)[0];
  }

  live(projectId: number): PullRequest[] {
    return this.#where("projectId = ? AND NOT isOver ORDER BY id", projectId);
  }

  hasDue(projectId: number, byMs: number): boolean {
    const sql = "SELECT 1 FROM pullRequests WHERE projectId = ? AND NOT isOver AND lookAtMs <= ?";
    return this.database.exists(sql, projectId, byMs);
  }

  update(id: number, changes: Partial<PullState>): PullRequest {
    return this.database.transaction(() => {
      const state = pullStateSchema.parse({ ...this.get(id), ...changes });
      this.database.update("pullRequests", id, { state });
      return this.get(id);
    });
  }

  end(id: number): void {
    this.database.update("pullRequests", id, { isOver: true });
  }

  /** Makes a task's pull request, or all of a project's, due for a poll now. */
  nudge(by: "taskId" | "projectId", id: number): void {
    const sql = `UPDATE pullRequests SET lookAtMs = 0, nudges = nudges + 1 WHERE ${by} = ? AND NOT isOver`;
    this.database.write(sql, id);
  }

  /** Schedules the next poll, unless there has been a nudge since `seen` was read. */
  schedulePoll(seen: PullRequest, untilMs: number): void {
    const sql = "UPDATE pullRequests SET lookAtMs = ? WHERE id = ? AND nudges = ?";
    this.database.write(sql, Math.round(untilMs), seen.id, seen.nudges);
  }

  #where(condition: string, ...values: unknown[]): PullRequest[] {
    return this.database.all(pullRow, `SELECT * FROM pullRequests WHERE ${condition}`, ...values);
  }
}
