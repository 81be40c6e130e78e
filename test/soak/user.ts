// The soak's user, who acts through the CLI and git, and watches through the store.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TaskSummary } from "../../src/engine/api/views/tasks";
import { workIsDueWithin } from "../../src/engine/api/views/work-due";
import { type HomeContext, sessionFolder } from "../../src/engine/state/context";
import type { TestMachine } from "../support/machine";
import { millwright } from "./cli";
import { bodyOf, type Planned, planned } from "./plan";
import type { Project } from "./projects";
import { hasPrinted } from "./session-logs";

const COMMITS_EVERY = 7;
const VOTES_AFTER_MS = 3000;
const COMMIT_TRIES = 50;

export type Added = Planned & { id: number; project: Project };

export class User {
  readonly added: Added[] = [];
  commits = 0;
  /** The tasks that the user has yet to act on. */
  readonly #watched = new Set<Added>();

  constructor(
    private readonly machine: TestMachine,
    private readonly context: HomeContext,
    private readonly projects: Project[],
  ) {}

  async addTask() {
    const plan = planned(this.added.length);
    const project = this.projects[plan.part % this.projects.length];
    assert.ok(project);
    const args = ["add", `Price part ${plan.part}`, "--body", bodyOf(plan), "--json"];
    const { id } = JSON.parse(await millwright(this.machine, project, ...args)) as TaskSummary;
    const task = { ...plan, id, project };
    this.added.push(task);
    this.#watched.add(task);
    if (plan.part % COMMITS_EVERY === 0)
      await this.#commit(project, "README.md", `See part ${plan.part}.`);
  }

  /** Does what has come due. Throws if a task has stopped for a reason that was not planned. */
  async tend() {
    for (const task of this.#watched) if (await this.#actOn(task)) this.#watched.delete(task);
    const voted = this.added.filter(({ kind }) => kind === "voted");
    for (const { id, wait } of this.context.store.tasks.open()) {
      const isPlanned = wait?.wake.by === "ballot" && voted.some((task) => task.id === id);
      const needsUser = wait?.wake.by === "operator" || wait?.wake.by === "ballot";
      assert.ok(isPlanned || !needsUser, `#${id} stopped: ${wait?.because} ${wait?.detail ?? ""}`);
    }
  }

  get isIdle() {
    const { context } = this;
    const hasWork = context.store.tasks.open().length > 0 || workIsDueWithin(context, 0);
    return this.#watched.size === 0 && !hasWork;
  }

  /** Returns whether the user is done with the task. */
  async #actOn({ id, kind, part, project }: Added): Promise<boolean> {
    const run = (...args: string[]) => millwright(this.machine, project, ...args);
    const { state, wait, changedAtMs } = this.context.store.tasks.get(id);
    switch (kind) {
      case "plain":
      case "failing":
      case "revised":
        return true;
      case "conflicting":
        if (!this.#builderHasBegun(id)) return false;
        await this.#commit(project, "CHANGES.md", `- Part ${part} is announced.`);
        return true;
      case "cancelled":
        if (!this.#builderHasBegun(id)) return false;
        await run("cancel", `${id}`);
        return true;
      case "voted":
        if (wait?.wake.by !== "ballot" || Date.now() < changedAtMs + VOTES_AFTER_MS) return false;
        await run("vote", `${wait.wake.ballot}`, "approve");
        return true;
      case "undone":
      case "reworked":
        if (state !== "done") return false;
        await run(
          "undo",
          `${id}`,
          "--reason=Too dear.",
          ...(kind === "undone" ? ["--no-rework"] : []),
        );
        return true;
    }
  }

  #builderHasBegun(taskId: number) {
    return this.context.store.sessions
      .ofTask(taskId)
      .some(({ id, role }) => role === "builder" && hasPrinted(sessionFolder(this.context, id)));
  }

  /** Git refuses while a landing holds the index or moves trunk, so the user tries again. */
  async #commit({ repo }: Project, file: string, line: string) {
    appendFileSync(join(repo.path, file), `${line}\n`);
    for (let tries = 1; ; tries++) {
      try {
        repo.git("commit", "--quiet", "--message", `Edit ${file}`, "--", file);
        this.commits++;
        return;
      } catch (error) {
        if (tries === COMMIT_TRIES) throw error;
        await sleep(100);
      }
    }
  }
}
