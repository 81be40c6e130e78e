// A worker's two task queues: the shared one for sessions, and its own for notes and logs.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { allEnded } from "../core/all-ended";
import { Refusal } from "../core/refusal";
import { plural } from "../core/text";
import { DAY_MS } from "../core/time";
import { Fleet } from "../sessions/executors/temporal/fleet";
import { connectionOptions, type Link } from "../sessions/executors/temporal/link";
import { activities, readSchema, tellSchema } from "../sessions/executors/temporal/protocol";
import { AGENT, AttemptFolder, LOG_BYTES_AT_ONCE } from "./attempt-folder";
import type { Attempts } from "./attempts";
import type { WorkerContext } from "./context";
import { BEATS_EVERY_MS } from "./heartbeat";
import type { Poller, PollerOptions, Sdk } from "./sdk";

/** Draining needs no limit, since each session has one. This is the longest that a timer allows. */
const DRAIN_MS = 24 * DAY_MS;
const REPORTS_EVERY_MS = 2000;
const REPEATS_EVERY_MS = 60_000;
const LISTING_TIMEOUT_MS = 30_000;

type Terms = { link: Link; slots: number; draining: AbortSignal };

function shutDown(poller: Poller): void {
  if (poller.getState() === "RUNNING") poller.shutdown();
}

/** Limits repeats: while the server is down, the SDK logs many times a second, with a count each time. */
function throttledLog({ say }: WorkerContext): (entry: { message: string }) => void {
  const saidAtMs = new Map<string, number>();
  return ({ message }) => {
    const gist = message.replaceAll(/\d+/g, "");
    if (Date.now() - (saidAtMs.get(gist) ?? 0) < REPEATS_EVERY_MS) return;
    saidAtMs.set(gist, Date.now());
    say(`Temporal failed: ${message}`);
  };
}

/** An engine sends nothing until Temporal lists a worker, which an old server never does. */
async function awaitListing(worker: WorkerContext, { link, draining }: Terms): Promise<void> {
  const fleet = new Fleet(link, worker.installation, worker.env);
  const sinceMs = Date.now();
  try {
    while (!draining.aborted) {
      const listed = await fleet.temporal.workers();
      if (listed.some(({ name, atMs }) => name === worker.name && atMs >= sinceMs)) return;
      if (Date.now() - sinceMs > LISTING_TIMEOUT_MS) {
        throw new Refusal(
          `Temporal at ${link.address} does not list this worker, so no engine would see it.`,
          "Use a server of version 1.31 or later, with worker heartbeats enabled.",
        );
      }
      await sleep(REPORTS_EVERY_MS / 10);
    }
  } finally {
    fleet.close();
  }
}

async function runUntilDrained(
  worker: WorkerContext,
  { main, ownQueue }: Record<"main" | "ownQueue", Poller>,
  terms: Terms,
): Promise<void> {
  const { link, slots, draining } = terms;
  const announce = (): void => {
    if (draining.aborted) return;
    const queue = `"${link.taskQueue}" at ${link.address}`;
    worker.say(`${worker.name} is polling ${queue}, with ${plural(slots, "slot")}.`);
  };
  const drain = (): void => {
    worker.say("Taking no more work. Stop it again to end its sessions now.");
    shutDown(main);
  };
  const running = [
    // The worker's own task queue stays open for as long as any session runs.
    main.run().finally(() => shutDown(ownQueue)),
    ownQueue.run().finally(() => shutDown(main)),
    awaitListing(worker, terms).then(announce, (error: unknown) => {
      shutDown(main);
      throw error;
    }),
  ];
  if (draining.aborted) drain();
  draining.addEventListener("abort", drain);
  await allEnded(running);
}

export async function poll(
  { Runtime, DefaultLogger, NativeConnection, Worker, Context }: Sdk,
  worker: WorkerContext,
  attempts: Attempts,
  terms: Terms,
): Promise<void> {
  const { link, slots } = terms;
  // The engine knows a worker by these heartbeats, since one with no free slot does not poll.
  Runtime.install({
    logger: new DefaultLogger("ERROR", throttledLog(worker)),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
    workerHeartbeatInterval: REPORTS_EVERY_MS,
    shutdownSignals: [],
  });
  const connection = await NativeConnection.connect(connectionOptions(link, worker.env));
  try {
    const common = { connection, namespace: link.namespace, identity: worker.name };
    const ownQueue = await Worker.create({
      ...common,
      taskQueue: worker.ownQueue,
      activities: ownQueueActivities(worker),
    });
    const main = await Worker.create({
      ...common,
      taskQueue: link.taskQueue,
      activities: { [activities.run]: (input) => attempts.run(input, Context.current()) },
      maxConcurrentActivityTaskExecutions: slots,
      maxHeartbeatThrottleInterval: BEATS_EVERY_MS,
      shutdownGraceTime: DRAIN_MS,
    });
    await runUntilDrained(worker, { main, ownQueue }, terms);
  } finally {
    await connection.close().catch(() => {});
  }
}

/** Receives a note, or returns part of a log. */
function ownQueueActivities(worker: WorkerContext): PollerOptions["activities"] {
  return {
    async [activities.tell](input) {
      const { run, attempt, note } = tellSchema.parse(input);
      const folder = new AttemptFolder(worker, run, attempt);
      const isKnown = existsSync(folder.path);
      if (isKnown) folder.executor.say(AGENT, note);
      return isKnown;
    },
    async [activities.read](input) {
      const { run, attempt, from } = readSchema.parse(input);
      return new AttemptFolder(worker, run, attempt).read(from, LOG_BYTES_AT_ONCE);
    },
  };
}
