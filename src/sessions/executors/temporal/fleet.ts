// The engine's view of one task queue: the connection, and the workers that poll it.
import { join } from "node:path";
import * as z from "zod";
import type { Obstacle } from "../../../core/refusal";
import { clip, oneLine, printable } from "../../../core/text";
import type { Installation } from "../../../system/installation";
import { connectionOptions, type Link, unusable } from "./link";
import type * as Bundle from "./temporal.main";

const WORKERS_CACHE_MS = 3000;
/** A worker reports every two seconds. */
const MIN_SILENCE_MS = 10_000;

export const workerListSchema = z.object({
  workers: z.array(z.object({ name: z.string(), host: z.string(), slots: z.number() })),
  /** Why Temporal could not be asked. */
  fault: z.object({ because: z.string(), next: z.string() }).nullable(),
});
export type WorkerList = z.infer<typeof workerListSchema>;

/** Why nothing can be sent, if nothing can. */
export function obstacleIn({ workers, fault }: WorkerList, link: Link): Obstacle | undefined {
  if (fault || workers.length > 0) return fault ?? undefined;
  return {
    because: `No worker is polling the task queue "${link.taskQueue}" at ${link.address}.`,
    next: 'Start "millwright worker" on a machine, or take "executor" out of the settings.',
  };
}

const asName = (text: string): string => clip(oneLine(printable(text)), 100);

export class Fleet {
  #temporal: Bundle.Temporal | undefined;
  #workerList: { value: Promise<WorkerList>; untilMs: number } | undefined;
  /** By worker: the time on its last heartbeat, and when it arrived by this machine's clock. */
  #heard = new Map<string, { atMs: number; hereMs: number }>();

  constructor(
    readonly link: Link,
    private readonly installation: Installation,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Throws a refusal if this process lacks the key or the TLS files. */
  get temporal(): Bundle.Temporal {
    if (this.#temporal) return this.#temporal;
    const options = connectionOptions(this.link, this.env);
    const bundle: typeof Bundle = require(join(this.installation.dist, "bin", "temporal.js"));
    return (this.#temporal = new bundle.Temporal(this.link, options));
  }

  /** Callers within a few seconds of each other share one request. */
  workerList(): Promise<WorkerList> {
    if (this.#workerList && performance.now() < this.#workerList.untilMs)
      return this.#workerList.value;
    const look = { value: this.#look(), untilMs: Infinity };
    void look.value.then(() => (look.untilMs = performance.now() + WORKERS_CACHE_MS));
    return (this.#workerList = look).value;
  }

  close(): void {
    this.#temporal?.close();
  }

  async #look(): Promise<WorkerList> {
    try {
      const live = this.#living(await this.temporal.workers());
      // A worker that was killed and started again is listed twice for a while.
      const latest = new Map(live.map((one) => [`${one.name} ${one.host}`, one]));
      const workers = [...latest.values()]
        .map(({ name, host, slots }) => ({ name: asName(name), host: asName(host), slots }))
        .toSorted((a, b) => a.name.localeCompare(b.name));
      return { workers, fault: null };
    } catch (error) {
      const { because, next } = unusable(this.link, error);
      return { workers: [], fault: { because, next } };
    }
  }

  /** Live workers, oldest heartbeat first. A worker's clock is trusted only until it is seen to move. */
  #living(listed: Bundle.ListedWorker[]): Bundle.ListedWorker[] {
    const nowMs = Date.now();
    const heard = listed.map(({ key, atMs }) => {
      const last = this.#heard.get(key) ?? { atMs, hereMs: Math.min(atMs, nowMs) };
      return [key, last.atMs === atMs ? last : { atMs, hereMs: nowMs }] as const;
    });
    this.#heard = new Map(heard);
    const sinceMs = nowMs - Math.max(this.link.heartbeatTimeout, MIN_SILENCE_MS);
    return listed
      .filter(({ key }) => (this.#heard.get(key)?.hereMs ?? 0) >= sinceMs)
      .toSorted((a, b) => a.atMs - b.atMs);
  }
}
