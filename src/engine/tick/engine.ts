import { awaitsWorktree } from "../../core/tasks/take-over";
import { closeWindows } from "../decisions/ledger";
import { isForgeDue, keepForge } from "../forge/keeper";
import { advanceMergeQueue } from "../landing/merge-queue";
import { validateNext } from "../learning/auto-queue";
import type { Line } from "../line";
import { stopMappers } from "../map/upkeep";
import { hasPapersDue, writePapers } from "../papers/work-branch";
import { advanceTask } from "../phases/advance";
import { collect } from "../runs/collect";
import { releaseIdleLeases } from "../runs/pool";
import { fireJobs } from "../schedule/scheduler";
import { usableSettings } from "../site";
import { hasWorkersToTend, tendWorkers } from "../workers/upkeep";
import { dispatch, lookAgain, stopUnwanted } from "./dispatch";
import { sweep } from "./sweep";

const SWEEP_EVERY_MS = 3_600_000;
const REST_AFTER_ERROR_MS = 5000;

export type EngineListener = {
  /** The store has changed, so another tick is due. */
  onProgress(): void;
  onError(error: unknown): void;
};

/** A task, or a project's merge queue. Each takes one step at a time. */
function stepName({ projectId, taskId }: { projectId: number; taskId: number | null }): string {
  return taskId === null ? `queue ${projectId}` : `task ${taskId}`;
}

/** The tick. It keeps nothing that matters in memory, so it may be killed at any instant. */
export class Engine {
  readonly #steps = new Map<string, Promise<void>>();
  /** Ticked while in mid-step, so owed another look. */
  readonly #owed = new Set<string>();
  readonly #restsUntilMs = new Map<string, number>();
  #sweptAtMs = -Infinity;
  #stopped = false;

  constructor(
    private readonly line: Line,
    private readonly listener: EngineListener,
  ) {
    lookAgain(line);
  }

  /** Reconciles facts first, then dispatches. It returns at once; the steps that it starts go on. */
  tick(): void {
    for (const [name, step] of this.#dueSteps()) this.#start(name, step);
  }

  #dueSteps(): Map<string, () => Promise<void>> {
    const due = new Map<string, () => Promise<void>>();
    if (this.#stopped) return due;
    const { line } = this;
    const sessions = line.store.sessions.open();
    const occupied = new Set([...this.#steps.keys(), ...sessions.map(stepName)]);
    const isOccupied = (projectId: number, taskId: number | null): boolean =>
      occupied.has(stepName({ projectId, taskId }));

    stopUnwanted(line, sessions);
    closeWindows(line);
    const settings = usableSettings(line);
    if (settings) fireJobs(line, settings);
    if (settings) validateNext(line, settings);
    const tasks = dispatch(line, isOccupied);
    // The merge queues go first, since they share the worktrees for checks with the tasks.
    for (const project of line.store.projects.all()) {
      releaseIdleLeases(line, project, isOccupied);
      if (hasPapersDue(line, project))
        due.set(`papers ${project.id}`, () => writePapers(line, project));
      if (isForgeDue(line, project, tasks))
        due.set(`forge ${project.id}`, () => keepForge(line, project.id));
      const { id: projectId, paused, batch, intent } = project;
      const isLanding = tasks.some(
        (task) => task.projectId === projectId && task.state === "landing",
      );
      if (!intent && (paused || !(batch || isLanding))) continue;
      due.set(stepName({ projectId, taskId: null }), () => advanceMergeQueue(line, projectId));
    }
    for (const task of tasks.filter((one) => one.state === "running" || awaitsWorktree(one))) {
      due.set(stepName({ projectId: task.projectId, taskId: task.id }), () =>
        advanceTask(line, task),
      );
    }
    // Whoever has a session open does nothing else until its ending is on record.
    for (const session of sessions) due.set(stepName(session), () => collect(line, session));
    if (hasWorkersToTend(line, settings)) due.set("workers", () => tendWorkers(line));
    if (Math.abs(line.now() - this.#sweptAtMs) > SWEEP_EVERY_MS) {
      due.set("sweep", () => {
        this.#sweptAtMs = line.now();
        return sweep(line);
      });
    }
    return due;
  }

  /** Resolves when no step is under way. */
  async quiet(): Promise<void> {
    while (this.#steps.size > 0) await Promise.all(this.#steps.values());
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.quiet();
    await stopMappers(this.line);
  }

  #start(name: string, step: () => Promise<void>): void {
    if (this.#steps.has(name)) return void this.#owed.add(name);
    if (performance.now() < (this.#restsUntilMs.get(name) ?? 0)) return;
    this.#restsUntilMs.delete(name);
    const revision = this.line.store.revision();
    const finish = (): void => {
      this.#steps.delete(name);
      const isOwed = this.#owed.delete(name);
      if (this.line.store.revision() !== revision) return this.listener.onProgress();
      // A whole tick here would leave other steps owed in turn, and the engine would spin.
      const again = isOwed ? this.#dueSteps().get(name) : undefined;
      if (again) this.#start(name, again);
    };
    const running = step()
      .then(finish)
      .catch((error: unknown) => {
        this.#steps.delete(name);
        this.#restsUntilMs.set(name, performance.now() + REST_AFTER_ERROR_MS);
        this.listener.onError(error);
      });
    this.#steps.set(name, running);
  }
}
