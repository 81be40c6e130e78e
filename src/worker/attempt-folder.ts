// What a worker keeps of one attempt: a session folder for each command, and their logs as one.
import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync } from "node:fs";
import { openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Ending } from "../core/workflows/session";
import { activityLine, sessionFiles } from "../sessions/folder";
import { LocalExecutor } from "../sessions/executors/local/local-executor";
import { type Excerpt, MAX_LOG_BYTES } from "../sessions/executors/temporal/protocol";
import { nextSignal } from "../system/signal";
import { type WorkerContext, workerFolders } from "./context";

/** The agent's session has a fixed id, so that a note can wait for it while set-up runs. */
export const AGENT = 0;

/** The most log bytes in one report, or in one reply on the worker's own task queue. */
export const LOG_BYTES_AT_ONCE = 256 * 1024;

function bytesOf(file: string, from: number, max: number): Buffer {
  if (!existsSync(file)) return Buffer.alloc(0);
  const descriptor = openSync(file, "r");
  try {
    const bytes = Buffer.alloc(Math.max(0, Math.min(max, fstatSync(descriptor).size - from)));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, from));
  } finally {
    closeSync(descriptor);
  }
}

export class AttemptFolder {
  readonly path: string;
  readonly executor: LocalExecutor;
  #following: { id: number; bytes: number } | undefined;

  constructor(
    private readonly worker: WorkerContext,
    readonly run: string,
    readonly attempt: number,
  ) {
    this.path = join(workerFolders(worker.home).attempts, `${run}.${attempt}`);
    this.executor = new LocalExecutor({ ...worker.home, sessions: this.path }, worker.installation);
  }

  /** Holds the project and the commit, from before the agent starts until its receipt is pushed. */
  get pendingReceiptFile(): string {
    return join(this.path, "owed");
  }

  make(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  folderOf(id: number): string {
    return join(this.path, String(id));
  }

  /** Waits for a session, whose log joins the attempt's. `signal` stops it. */
  async waitFor(id: number, signal: AbortSignal): Promise<Ending> {
    this.#following = { id, bytes: 0 };
    const stop = (): void => this.executor.stop(id);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    try {
      for (;;) {
        // Listen before polling, so that no signal falls between the two.
        const changed = nextSignal(this.worker.home.signals);
        const ending = await this.executor.poll(id);
        if (ending) return ending;
        await changed;
      }
    } finally {
      signal.removeEventListener("abort", stop);
      this.#catchUp();
      this.#following = undefined;
    }
  }

  /** Only between sessions, where it cannot land in the middle of a line. */
  notice(text: string): void {
    appendFileSync(this.#logFile, `\n${activityLine("notice", text)}`);
  }

  read(from: number, maxBytes: number): Excerpt {
    return { from, base64: bytesOf(this.#logFile, from, maxBytes).toString("base64") };
  }

  latest(maxBytes: number): Excerpt {
    this.#catchUp();
    return this.read(Math.max(0, this.#logBytes - maxBytes), maxBytes);
  }

  get #logFile(): string {
    return join(this.path, "log.jsonl");
  }

  get #logBytes(): number {
    return statSync(this.#logFile, { throwIfNoEntry: false })?.size ?? 0;
  }

  #catchUp(): void {
    if (!this.#following) return;
    const { events } = sessionFiles(this.folderOf(this.#following.id));
    const fresh = bytesOf(events, this.#following.bytes, MAX_LOG_BYTES - this.#logBytes);
    if (fresh.length > 0) appendFileSync(this.#logFile, fresh);
    this.#following.bytes += fresh.length;
  }
}
