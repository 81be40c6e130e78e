// An attempt's heartbeats. They keep it alive, and carry its log and the usage of all attempts so far.
import type { Ending } from "../core/workflows/session";
import {
  type HeartbeatDetails,
  heartbeatSchema,
  type Spending,
} from "../sessions/executors/temporal/protocol";
import { AGENT, type AttemptFolder } from "./attempt-folder";
import type { ActivityContext } from "./sdk";
import type { WorkerContext } from "./context";

export const BEATS_EVERY_MS = 1000;
const LOG_BYTES_PER_BEAT = 16 * 1024;

/** The last reported usage of the earlier attempts. */
export function spentEarlier({ info }: ActivityContext): Spending[] {
  return heartbeatSchema.safeParse(info.heartbeatDetails).data?.spent ?? [];
}

export class Heartbeat {
  readonly earlier: Spending[];
  readonly #timer: NodeJS.Timeout;
  /** Undefined until the agent starts. */
  #costUsd: number | null | undefined;

  constructor(
    private readonly worker: WorkerContext,
    private readonly folder: AttemptFolder,
    private readonly context: ActivityContext,
  ) {
    this.earlier = spentEarlier(context);
    this.#beat();
    this.#timer = setInterval(() => this.#beat(), BEATS_EVERY_MS / 2);
  }

  details(logBytes = LOG_BYTES_PER_BEAT): HeartbeatDetails {
    const { attempt, executor } = this.folder;
    const { name: worker, ownQueue: desk } = this.worker;
    const costUsd = this.#costUsd;
    const own =
      costUsd === undefined ? [] : [{ attempt, worker, meter: executor.meter(AGENT), costUsd }];
    return {
      attempt,
      worker,
      desk,
      log: this.folder.latest(logBytes),
      spent: [...this.earlier, ...own],
    };
  }

  /**
   * Records in Temporal that the agent starts, before any money is spent. An attempt with no such record
   * therefore cost nothing. Throws if the attempt has been abandoned meanwhile.
   */
  async announceAgent(): Promise<void> {
    this.#costUsd = null;
    // Replaces any throttled heartbeat, which would arrive later and overwrite this one.
    this.#beat();
    try {
      await this.context.client.activity.heartbeat(this.context.info.taskToken, this.details());
    } catch (error) {
      this.#costUsd = undefined;
      throw error;
    }
  }

  agentEnded({ costUsd }: Ending): void {
    this.#costUsd = costUsd;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #beat(): void {
    try {
      this.context.heartbeat(this.details());
    } catch {
      // The disk is full or the home is gone. Without heartbeats, another worker gets the session.
    }
  }
}
