// The local folder of a session that runs on a worker. Front ends read it like a local session's.
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { EMPTY_METER } from "../../../core/capacity/meter";
import type { Ending } from "../../../core/workflows/session";
import { writeAtomically } from "../../../system/atomic-write";
import { activityLine, type SessionFiles } from "../../folder";
import { readJson } from "../../read-json";
import { linkSchema } from "./link";
import { type Excerpt, MAX_LOG_BYTES, orderSchema, type HeartbeatDetails } from "./protocol";
import { resultSchema, spendingSchema } from "./protocol";

const dispatchSchema = z.object({ link: linkSchema, order: orderSchema, summary: z.string() });
export type Dispatch = z.infer<typeof dispatchSchema>;

/** The worker is null for an attempt that never reported, and may not have run. */
const spentSchema = spendingSchema.extend({ worker: z.string().nullable() });
export type Spent = z.infer<typeof spentSchema>;

export function unheard(attempt: number, worker: string | null = null): Spent {
  return { attempt, worker, meter: EMPTY_METER, costUsd: null };
}

const progressSchema = z.object({
  /** The job was submitted. If Temporal no longer knows it, it must not be submitted again. */
  isSubmitted: z.boolean().default(false),
  /** The latest attempt that reported, and how much of its log is here. */
  attempt: z.number().default(0),
  worker: z.string().nullable().default(null),
  logBytes: z.number().default(0),
  spent: z.array(spentSchema).default([]),
  /** That attempt's result, if Temporal accepted it. */
  result: resultSchema.nullable().default(null),
  /** Why there is no result. */
  failure: z.string().nullable().default(null),
  /** The engine ended the session without Temporal's confirmation, so attempts may still be running. */
  isLoose: z.boolean().default(false),
  /** Why the result's edits could not be fetched. */
  unfetched: z.string().nullable().default(null),
});
export type Progress = z.infer<typeof progressSchema>;

export class Mirror {
  constructor(readonly files: SessionFiles) {}

  /** A session runs on a worker if it has this file. */
  get dispatchFile(): string {
    return join(this.files.folder, "dispatch.json");
  }

  get dispatch(): Dispatch | undefined {
    return readJson(this.dispatchFile, dispatchSchema);
  }

  get progress(): Progress {
    return readJson(this.#progressFile, progressSchema) ?? progressSchema.parse({});
  }

  record(changes: Partial<Progress>): void {
    const before = this.progress;
    const after = JSON.stringify({ ...before, ...changes });
    if (after !== JSON.stringify(before)) writeAtomically(this.#progressFile, after);
  }

  notice(text: string): void {
    // An excerpt may have ended in the middle of a line.
    this.#append(`\n${activityLine("notice", text)}`);
  }

  /** Records a heartbeat, except for its log. */
  recordHeartbeat({ attempt, worker, spent }: HeartbeatDetails): void {
    const before = this.progress;
    if (attempt !== before.attempt) {
      const lost = before.worker === null ? "" : `The attempt on ${before.worker} was given up. `;
      this.notice(`${lost}Running on the worker ${worker}.`);
    }
    this.record({ attempt, worker, spent, ...(attempt !== before.attempt && { logBytes: 0 }) });
    const own = spent.find((one) => one.attempt === attempt);
    // An earlier attempt is charged separately, so its meter must not count as this one's.
    if (own) writeAtomically(this.files.meter, JSON.stringify(own.meter));
    else rmSync(this.files.meter, { force: true });
  }

  /** Records an unknown cost: Temporal cannot tell how it ended, so its agent may have run. */
  presumeSpent(): void {
    const { attempt: last, worker, spent } = this.progress;
    const attempt = Math.max(last, 1);
    this.record({ isLoose: true });
    if (spent.some((one) => one.attempt === attempt)) return;
    this.record({ spent: [...spent, unheard(attempt, worker)] });
  }

  /** Appends the new part of an excerpt. False if there is a gap before it. */
  extend({ from, base64 }: Excerpt): boolean {
    const { logBytes } = this.progress;
    if (logBytes >= MAX_LOG_BYTES) return true;
    if (from > logBytes) return false;
    const fresh = Buffer.from(base64, "base64").subarray(logBytes - from);
    if (fresh.length === 0) return true;
    this.#append(fresh);
    this.record({ logBytes: logBytes + fresh.length });
    return true;
  }

  /** Appends an excerpt after a gap that cannot be filled. */
  skipTo(excerpt: Excerpt): void {
    this.notice(`Part of the log could not be had from ${this.progress.worker}.`);
    this.record({ logBytes: excerpt.from });
    this.extend(excerpt);
  }

  end(ending: Ending): Ending {
    writeAtomically(this.files.ending, JSON.stringify(ending));
    return ending;
  }

  get #progressFile(): string {
    return join(this.files.folder, "progress.json");
  }

  #append(data: string | Buffer): void {
    appendFileSync(this.files.events, data, { mode: 0o600 });
  }
}
