// Follows one session on a worker. Its in-memory state only saves calls to Temporal.
import { existsSync, rmSync } from "node:fs";
import { clip } from "../../../core/text";
import type { Ending } from "../../../core/workflows/session";
import { unpaid } from "../../endings";
import { noteIds, readNote } from "../../folder";
import type { Fleet } from "./fleet";
import { unusable } from "./link";
import type { Dispatch, Mirror } from "./mirror";
import {
  activities,
  excerptSchema,
  MAX_ATTEMPTS,
  type Order,
  type HeartbeatDetails,
  heartbeatSchema,
  reportSchema,
} from "./protocol";
import type { ActivityStatus } from "./temporal.main";

const POLL_EVERY_MS = 700;
/** For fetching the tree and pushing the edits. */
const TRANSFER_TIME_MS = 30 * 60_000;
const STOP_TIMEOUT_MS = 60_000;
/** A long log is read over several polls, so that a note or a stop need not wait for it. */
const READS_PER_POLL = 4;

/** Each command has a limit of its own on the worker. Set-up may run twice. */
function attemptTimeMs({ job, parcel: files, commandTimeMs }: Order): number {
  const ownMs = job.kind === "agent" ? job.limits.timeMs : job.checks.length * commandTimeMs;
  return Math.ceil(ownMs + (files.setup ? 2 * commandTimeMs : 0) + TRANSFER_TIME_MS);
}

export class RemoteSession {
  #nextLookMs = 0;
  #isAwaited = false;
  #isCancelled = false;
  #cutOffSinceMs: number | undefined;
  readonly #told = new Set<string>();

  constructor(
    private readonly mirror: Mirror,
    private readonly dispatch: Dispatch,
    private readonly fleet: Fleet,
    private readonly wake: () => void,
  ) {}

  /** The ending, once Temporal has closed the activity. */
  async poll(): Promise<Ending | undefined> {
    if (performance.now() < this.#nextLookMs) return undefined;
    this.#nextLookMs = performance.now() + POLL_EVERY_MS;
    try {
      const ending = await this.#look();
      this.#cutOffSinceMs = undefined;
      return ending;
    } catch (error) {
      // The worker may still be running, so only the operator can give up on it.
      if (this.#cutOffSinceMs === undefined) {
        const { because, next } = unusable(this.dispatch.link, error);
        this.mirror.notice(`${because} ${next} This session is picked up again by itself.`);
      }
      this.#cutOffSinceMs ??= performance.now();
      const isHopeless = performance.now() - this.#cutOffSinceMs > STOP_TIMEOUT_MS;
      return isHopeless && this.#isStopped
        ? this.#loseTrack("Its worker was not told.")
        : undefined;
    }
  }

  get #isStopped(): boolean {
    return existsSync(this.mirror.files.stop);
  }

  async #look(): Promise<Ending | undefined> {
    const { run } = this.dispatch.order;
    if (!this.mirror.progress.isSubmitted) await this.#submit();
    const status = await this.fleet.temporal.status(run);
    if (!status) return this.#loseTrack("Temporal no longer knows of it.");
    const report = reportSchema.safeParse(status.result).data;
    const details = report ?? heartbeatSchema.safeParse(status.heartbeat).data;
    if (details) this.mirror.recordHeartbeat(details);
    if (report) {
      await this.#readLog(report, Infinity);
      if (!this.mirror.extend(report.log)) this.mirror.skipTo(report.log);
      this.mirror.record({ result: report.result });
      return this.mirror.end(report.result.ending);
    }
    if (details) this.mirror.extend(details.log);
    if (status.state === "completed") return this.#loseTrack("Its worker's report cannot be read.");
    if (status.state === "abandoned")
      return this.#giveUp(this.#isCancelled ? "" : (status.failure ?? ""));
    await this.#steer(status, details);
    return undefined;
  }

  async #submit(): Promise<void> {
    const { order, summary } = this.dispatch;
    const builds = order.job.kind === "agent" && order.job.work.access === "edit";
    await this.fleet.temporal.submit({
      id: order.run,
      activity: activities.run,
      input: order,
      summary: clip(summary, 100),
      attemptTimeMs: attemptTimeMs(order),
      attempts: MAX_ATTEMPTS,
      // Work that is begun is checked and reviewed before more of it starts.
      priority: builds ? 3 : 2,
    });
    this.mirror.record({ isSubmitted: true });
  }

  async #steer(
    { state, attempt }: ActivityStatus,
    details: HeartbeatDetails | undefined,
  ): Promise<void> {
    const { run } = this.dispatch.order;
    const { temporal } = this.fleet;
    if (!this.#isAwaited) {
      this.#isAwaited = true;
      const beganMs = performance.now();
      void temporal.waitFor(run).then(() => {
        this.#isAwaited = false;
        // A wait that breaks at once, again and again, must not make the engine spin.
        if (performance.now() - beganMs < 50) return;
        this.#nextLookMs = 0;
        this.wake();
      });
    }
    // Cancelling it releases its reserved budget, and its task waits with the reason.
    const isStranded = state === "queued" && (await this.#hasNoWorkers());
    if (!this.#isCancelled && (this.#isStopped || isStranded)) {
      await temporal.cancel(run, isStranded ? "No worker is polling." : "It was stopped.");
      this.#isCancelled = true;
    }
    if (state !== "running" || details?.attempt !== attempt) return;
    await this.#tell(details);
    await this.#readLog(details, READS_PER_POLL);
  }

  async #hasNoWorkers(): Promise<boolean> {
    const { workers, fault } = await this.fleet.workerList();
    return fault === null && workers.length === 0;
  }

  /** A new attempt gets every note again. One that does not arrive is kept for the next round. */
  async #tell({ attempt, desk: ownQueue }: HeartbeatDetails): Promise<void> {
    const { files } = this.mirror;
    for (const id of noteIds(files).filter((one) => !this.#told.has(`${attempt} ${one}`))) {
      const input = { run: this.dispatch.order.run, attempt, note: readNote(files, id) };
      if ((await this.#ask(ownQueue, activities.tell, input)) !== true) return;
      this.#told.add(`${attempt} ${id}`);
    }
  }

  /** A heartbeat holds only the end of the log. The worker is asked for what lies before that. */
  async #readLog(
    { attempt, desk: ownQueue, log }: HeartbeatDetails,
    maxReads: number,
  ): Promise<void> {
    for (let reads = 0; !this.mirror.extend(log) && reads < maxReads; reads++) {
      const from = this.mirror.progress.logBytes;
      const input = { run: this.dispatch.order.run, attempt, from };
      const excerpt = excerptSchema.safeParse(
        await this.#ask(ownQueue, activities.read, input),
      ).data;
      if (excerpt) this.mirror.extend(excerpt);
      if (this.mirror.progress.logBytes === from) return;
    }
  }

  /** Undefined if the worker does not answer. Its heartbeats decide what becomes of the session. */
  #ask(ownQueue: string, activity: string, input: unknown): Promise<unknown> {
    return this.fleet.temporal.ask(ownQueue, activity, input).catch(() => undefined);
  }

  #loseTrack(why: string): Ending {
    if (this.mirror.progress.isSubmitted) this.mirror.presumeSpent();
    return this.#giveUp(why);
  }

  /** No attempt gave a result. What each one used is in the progress, and is charged separately. */
  #giveUp(why: string): Ending {
    const { attempt } = this.mirror.progress;
    const failure = `No worker finished the session. ${clip(why, 500)}`.trim();
    this.mirror.notice(failure);
    if (!this.#isStopped) this.mirror.record({ failure });
    rmSync(this.mirror.files.meter, { force: true });
    const outcome = this.#isStopped
      ? { kind: "stopped" as const }
      : { kind: "lost" as const, started: attempt > 0 || !this.#isCancelled };
    return this.mirror.end(unpaid(outcome));
  }
}
