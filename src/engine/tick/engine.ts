import { grouped } from "../../core/grouping";
import { unlessBroken } from "../../core/refusal";
import { awaitsWorktree } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import type { Project } from "../../store/projects";
import type { Session } from "../../store/sessions";
import { isDiskFull, saysDiskIsFull } from "../../system/disk";
import { advanceMergeQueue } from "../landing/merge-queue";
import { isForgeDue, syncForge } from "../landing/pull-requests/sync";
import { validateNext } from "../learning/auto-queue";
import { stopMappers } from "../map/refresh";
import { needsReconciling, reconcile, resetReconciling } from "../repository/reconcile";
import { collectOrWaitForDisk } from "../runs/collect";
import { executors } from "../runs/executors";
import { fireJob } from "../schedule/scheduler";
import { closeWindows } from "../state/ballots";
import type { HomeContext } from "../state/context";
import { usableSettings } from "../state/project-context";
import { forgetWorkBranchFault, hasPagesDue } from "../state/work-branch";
import { advanceTask } from "../work/advance";
import { type IsOccupied, releaseIdleLeases } from "../worktrees/pool";
import { ClockWatch } from "./clock-watch";
import { dispatch, resetOnStart, stopIfStale } from "./dispatch";
import { Faults } from "./faults";
import { sweep } from "./retention";
import { writePages } from "./work-branch";

const SWEEP_EVERY_MS = 3_600_000;
const BACK_OFF_AFTER_ERROR_MS = 5000;
/** A step that takes longer is waiting for a git that hangs, or is very slow. */
const STALLED_AFTER_MS = 20_000;
const CHECK_DISK_EVERY_MS = 20_000;

type Due = Map<string, () => Promise<void>>;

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
  /** The steps that came due while running, and so must run again. */
  readonly #dueAgain = new Set<string>();
  readonly #backsOffUntilMs = new Map<string, number>();
  readonly #faults: Faults;
  readonly #clock: ClockWatch;
  readonly #diskCheckedAtMs = new Map<number, number>();
  readonly #startedAtMs = new Map<string, number>();
  #sweptAtMs = -Infinity;
  #stopped = false;

  constructor(
    private readonly context: HomeContext,
    private readonly listener: EngineListener,
    private readonly stalledAfterMs = STALLED_AFTER_MS,
  ) {
    this.#faults = new Faults(context.store, (error) => listener.onError(error));
    this.#clock = new ClockWatch(context);
    this.#faults.attempt("the clock", () => this.#clock.check());
    this.#faults.attempt("start-up", () => resetOnStart(context, this.#faults.attempt));
    this.#faults.attempt("the repositories", () => resetReconciling(context.store));
  }

  /** Reconciles facts first, then dispatches. It returns at once; the steps that it starts go on. */
  tick(): void {
    for (const [name, step] of this.#dueSteps()) this.#start(name, step);
  }

  #dueSteps(): Due {
    const due: Due = new Map();
    if (this.#stopped) return due;
    const { context } = this;
    const { attempt } = this.#faults;
    attempt("the clock", () => this.#clock.check());
    const sessions = context.store.sessions.open();
    const occupied = new Set([...this.#steps.keys(), ...sessions.map(stepName)]);
    const isOccupied = (projectId: number, taskId: number | null): boolean =>
      occupied.has(stepName({ projectId, taskId }));

    for (const session of sessions)
      attempt(`stopping ${stepName(session)}`, () => stopIfStale(context, session));
    attempt("veto windows", () => closeWindows(context));
    const settings = usableSettings(context);
    for (const job of settings?.jobs ?? [])
      attempt(`job "${job.name}"`, () => fireJob(context, job));
    if (settings) attempt("the auto-queue", () => validateNext(context, settings));
    const tasks = dispatch(context, isOccupied, this.#stuckAmong(sessions), attempt);
    const unreconciled = new Set<number>();
    // The merge queues go first, since they share the worktrees for checks with the tasks.
    for (const project of context.store.projects.all()) {
      const isDue = (): boolean => needsReconciling(context.store, project);
      if (attempt(`finding repository ${project.id}`, isDue)) {
        unreconciled.add(project.id);
        due.set(`repository ${project.id}`, () => reconcile(context, project));
        continue;
      }
      attempt(`project ${project.id}`, () =>
        this.#addProjectSteps(due, project, tasks, isOccupied),
      );
    }
    for (const task of tasks.filter((one) => one.state === "running" || awaitsWorktree(one))) {
      if (unreconciled.has(task.projectId)) continue;
      due.set(stepName({ projectId: task.projectId, taskId: task.id }), () =>
        advanceTask(context, task),
      );
    }
    // Whoever has a session open does nothing else until its ending is on record.
    const collectable = sessions.filter(({ projectId }) => !unreconciled.has(projectId));
    for (const [name, own] of grouped(collectable, stepName)) {
      due.set(name, async () => {
        // One that cannot be collected must not keep the others' worktrees and money.
        const errors: unknown[] = [];
        for (const session of own)
          await collectOrWaitForDisk(context, session).catch((error: unknown) =>
            errors.push(error),
          );
        if (errors.length > 0) throw errors[0];
      });
    }
    for (const { upkeep } of executors)
      if (upkeep && attempt(`the ${upkeep.name}`, () => upkeep.isDue(context, settings)))
        due.set(upkeep.name, () => upkeep.run(context));
    if (Math.abs(context.now() - this.#sweptAtMs) > SWEEP_EVERY_MS) {
      due.set("sweep", () => {
        this.#sweptAtMs = context.now();
        return sweep(context);
      });
    }
    for (const fault of context.store.unreadableRows())
      this.#faults.report(fault, new Error(fault));
    return due;
  }

  /**
   * A task is stuck if its step hangs or keeps failing, or it has no session and its project has
   * such a step.
   */
  #stuckAmong(sessions: Session[]): IsOccupied {
    const stalled = [...this.#startedAtMs].flatMap(([name, atMs]) =>
      performance.now() - atMs > this.stalledAfterMs ? name : [],
    );
    const failing = [...this.#backsOffUntilMs].flatMap(([name, untilMs]) =>
      performance.now() < untilMs ? name : [],
    );
    const unhealthy = [...stalled, ...failing];
    const isOf = (projectId: number, name: string): boolean => {
      const [kind, id] = name.split(" ");
      if (kind !== "task") return Number(id) === projectId;
      return unlessBroken(() => this.context.store.tasks.get(Number(id)).projectId) === projectId;
    };
    return (projectId, taskId) =>
      unhealthy.includes(stepName({ projectId, taskId })) ||
      (!sessions.some((session) => session.taskId === taskId) &&
        unhealthy.some((name) => isOf(projectId, name)));
  }

  #addProjectSteps(due: Due, project: Project, tasks: Task[], isOccupied: IsOccupied): void {
    const { context } = this;
    const { id: projectId, paused, batch, intent } = project;
    const isLanding = tasks.some(
      (task) => task.projectId === projectId && task.state === "landing",
    );
    if (intent || (!paused && (batch || isLanding)))
      due.set(stepName({ projectId, taskId: null }), () => advanceMergeQueue(context, projectId));
    releaseIdleLeases(context.store, project, isOccupied);
    if (this.#hasRoomAgain(project)) forgetWorkBranchFault(context.store, projectId);
    if (hasPagesDue(context.store, project))
      due.set(`pages ${projectId}`, () => writePages(context, project));
    if (isForgeDue(context, project, tasks))
      due.set(`forge ${projectId}`, () => syncForge(context, projectId));
  }

  /** Whether to retry a work branch that hit a full disk. Throttled, as a quota looks like room. */
  #hasRoomAgain({ id, workBranchFault, gitDir }: Project): boolean {
    if (workBranchFault === null || !saysDiskIsFull(workBranchFault) || isDiskFull(gitDir))
      return false;
    const nowMs = this.context.now();
    if (Math.abs(nowMs - (this.#diskCheckedAtMs.get(id) ?? 0)) < CHECK_DISK_EVERY_MS) return false;
    this.#diskCheckedAtMs.set(id, nowMs);
    return true;
  }

  async quiet(): Promise<void> {
    while (this.#steps.size > 0) await Promise.all(this.#steps.values());
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.quiet();
    await stopMappers(this.context);
  }

  #start(name: string, step: () => Promise<void>): void {
    if (this.#steps.has(name)) return void this.#dueAgain.add(name);
    if (performance.now() < (this.#backsOffUntilMs.get(name) ?? 0)) return;
    this.#backsOffUntilMs.delete(name);
    this.#startedAtMs.set(name, performance.now());
    const revision = this.context.store.revision();
    const finish = (): void => {
      this.#steps.delete(name);
      this.#startedAtMs.delete(name);
      this.#faults.clear(name);
      const isDueAgain = this.#dueAgain.delete(name);
      if (this.context.store.revision() !== revision) return this.listener.onProgress();
      // A whole tick here would mark other steps to run again, and the engine would spin.
      const again = isDueAgain ? this.#dueSteps().get(name) : undefined;
      if (again) this.#start(name, again);
    };
    const running = step()
      .then(finish)
      .catch((error: unknown) => {
        this.#steps.delete(name);
        this.#startedAtMs.delete(name);
        this.#backsOffUntilMs.set(name, performance.now() + BACK_OFF_AFTER_ERROR_MS);
        this.#faults.report(name, error);
      });
    this.#steps.set(name, running);
  }
}
