// Temporal's client, bundled by itself so that only a machine with an executor ever loads it.
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import {
  ActivityExecutionAlreadyStartedError,
  ActivityNotFoundError,
  Client,
  Connection,
} from "@temporalio/client";
import type { ConnectionOptions, Link } from "./link";

const CALL_TIMEOUT_MS = 10_000;
const OWN_QUEUE_TIMEOUT_MS = 5000;
const WORKER_STATUS_RUNNING = 1;

export type Submission = {
  id: string;
  activity: string;
  input: unknown;
  summary: string;
  attemptTimeMs: number;
  attempts: number;
  /** Temporal hands out lower numbers first. */
  priority: number;
};

export type ActivityStatus = {
  state: "queued" | "running" | "completed" | "abandoned";
  attempt: number;
  heartbeat: unknown;
  result: unknown;
  /** Why the last attempt that failed did. */
  failure: string | undefined;
};

export type ListedWorker = { key: string; name: string; host: string; slots: number; atMs: number };

/** One namespace and task queue. A session is a standalone activity, so there is no workflow code. */
export class Temporal {
  readonly #connection: Connection;
  readonly #client: Client;
  readonly #closed = new AbortController();

  constructor(
    private readonly link: Link,
    options: ConnectionOptions,
  ) {
    // The engine asks again at every tick, so a call that fails need not hold up its step.
    const channelArgs = { "grpc.max_reconnect_backoff_ms": 3000 };
    this.#connection = Connection.lazy({ ...options, interceptors: [], channelArgs });
    this.#client = new Client({ connection: this.#connection, namespace: link.namespace });
    setMaxListeners(0, this.#closed.signal);
  }

  /** The id makes it happen once, however often it is submitted. */
  async submit(one: Submission): Promise<void> {
    const starting = this.#call(() =>
      this.#client.activity.start(one.activity, {
        id: one.id,
        taskQueue: this.link.taskQueue,
        args: [one.input],
        summary: one.summary,
        idReusePolicy: "REJECT_DUPLICATE",
        startToCloseTimeout: one.attemptTimeMs,
        heartbeatTimeout: this.link.heartbeatTimeout,
        retry: { maximumAttempts: one.attempts, initialInterval: 2000 },
        priority: { priorityKey: one.priority },
      }),
    );
    await starting.catch((error: unknown) => {
      if (!(error instanceof ActivityExecutionAlreadyStartedError)) throw error;
    });
  }

  /** Undefined if Temporal has no such activity, or has forgotten it. */
  async status(id: string): Promise<ActivityStatus | undefined> {
    const wanted = {
      includeHeartbeatDetails: true,
      includeOutcome: true,
      includeLastFailure: true,
    };
    const found = await this.#unlessGone(() => this.#handle(id).describe(wanted));
    if (!found) return undefined;
    const open = found.runState === "SCHEDULED" ? "queued" : "running";
    const closed = found.status === "COMPLETED" ? "completed" : "abandoned";
    const failure = (await found.getOutcomeFailure()) ?? (await found.getLastFailure());
    return {
      state: found.status === "RUNNING" ? open : closed,
      attempt: found.attempt,
      heartbeat: await found.getHeartbeatDetails(),
      result: await found.getResult(),
      failure: failure?.message,
    };
  }

  /** Resolves when the activity has closed, or when the wait fails. */
  async waitFor(id: string): Promise<void> {
    const result = (): Promise<unknown> => this.#handle(id).result();
    await this.#connection.withAbortSignal(this.#closed.signal, result).catch(() => {});
  }

  async cancel(id: string, reason: string): Promise<void> {
    await this.#unlessGone(() => this.#handle(id).cancel(reason));
  }

  /** Runs a short activity on one worker's own task queue. */
  ask(workerQueue: string, activity: string, input: unknown): Promise<unknown> {
    const options = { id: randomUUID(), taskQueue: workerQueue, args: [input] };
    const limit = { scheduleToCloseTimeout: OWN_QUEUE_TIMEOUT_MS };
    return this.#call(() => this.#client.activity.execute(activity, { ...options, ...limit }));
  }

  /** Each worker on the task queue that has not shut down, with its last heartbeat. */
  async workers(): Promise<ListedWorker[]> {
    const { namespace, taskQueue } = this.link;
    const found: ListedWorker[] = [];
    let nextPageToken: Uint8Array | undefined;
    do {
      const request = { namespace, query: `TaskQueue = "${taskQueue}"`, nextPageToken };
      const page = await this.#call(() => this.#connection.workflowService.listWorkers(request));
      for (const { workerHeartbeat: beat } of page.workersInfo) {
        if (!beat || Number(beat.status) !== WORKER_STATUS_RUNNING) continue;
        const { currentAvailableSlots, currentUsedSlots } = beat.activityTaskSlotsInfo ?? {};
        found.push({
          key: beat.workerInstanceKey ?? "",
          name: beat.workerIdentity ?? "",
          host: beat.hostInfo?.hostName ?? "",
          slots: (currentAvailableSlots ?? 0) + (currentUsedSlots ?? 0),
          atMs: Number(beat.heartbeatTime?.seconds ?? 0) * 1000,
        });
      }
      nextPageToken = page.nextPageToken;
    } while (nextPageToken.length > 0);
    return found;
  }

  close(): void {
    this.#closed.abort();
    void this.#connection.close().catch(() => {});
  }

  #handle(id: string): ReturnType<Client["activity"]["getHandle"]> {
    return this.#client.activity.getHandle(id);
  }

  #call<T>(call: () => Promise<T>): Promise<T> {
    return this.#connection.withDeadline(Date.now() + CALL_TIMEOUT_MS, call);
  }

  #unlessGone<T>(call: () => Promise<T>): Promise<T | undefined> {
    return this.#call(call).catch((error: unknown) => {
      if (error instanceof ActivityNotFoundError) return undefined;
      throw error;
    });
  }
}
