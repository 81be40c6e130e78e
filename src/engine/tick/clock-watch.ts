// Shifts the store's times when the clock is set back, so that rules can trust them. The shift can
// be undone, since either reading may have been the wrong one.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { unlessBroken } from "../../core/refusal";
import {
  adjustedTime,
  CLOCK_TOLERANCE_MS,
  isClockRestored,
  isConfirmed,
  spanText,
} from "../../core/time";
import { readJson } from "../../sessions/read-json";
import { writeAtomically } from "../../system/atomic-write";
import type { HomeContext } from "../state/context";
import { logProjectEvent } from "../state/transitions";

const recordSchema = z.object({
  fromMs: z.number(),
  toMs: z.number(),
  changed: z.record(z.string(), z.tuple([z.number(), z.number()])),
});
type Shift = z.infer<typeof recordSchema>;

export class ClockWatch {
  readonly #file: string;
  #last: Shift | undefined;
  /** What the clock read at the last check. */
  #seenMs: number | undefined;

  constructor(private readonly context: HomeContext) {
    this.#file = join(context.home.state, "clock-set-back.json");
    this.#last = unlessBroken(() => readJson(this.#file, recordSchema));
  }

  /** Call it before anything else in a tick. */
  check(): void {
    const nowMs = this.context.now();
    if (this.#last && isClockRestored(this.#last, nowMs)) this.#undoShift(this.#last, nowMs);
    else if (this.#last && isConfirmed(this.#last, nowMs)) this.#forget();
    const latestMs = Math.max(this.#seenMs ?? Infinity, this.context.store.times.ofLastEvent());
    if (latestMs > nowMs + CLOCK_TOLERANCE_MS) this.#shift(nowMs);
    this.#seenMs = nowMs;
  }

  #shift(toMs: number): void {
    const { store } = this.context;
    const ahead = store.read(() => store.times.after(toMs));
    const fromMs = ahead.reduce(
      (latest, { kind, ms }) => (kind === "past" ? Math.max(latest, ms) : latest),
      this.#seenMs ?? toMs,
    );
    if (fromMs <= toMs + CLOCK_TOLERANCE_MS) return;
    const record: Shift = { fromMs, toMs, changed: {} };
    store.transaction(() => {
      for (const time of store.times.after(toMs)) {
        const ms = Math.round(adjustedTime(time.kind, time.ms, record));
        time.set(ms);
        record.changed[time.id] = [time.ms, ms];
      }
      const text = `The clock has gone back by ${spanText(fromMs - toMs)}. Stored times were moved with it.`;
      for (const { id } of store.projects.all()) logProjectEvent(this.context, id, text);
      writeAtomically(this.#file, JSON.stringify(record));
    });
    this.#last = record;
  }

  /** What was changed gets its old time. What was written meanwhile moves with the clock. */
  #undoShift({ fromMs, toMs, changed }: Shift, nowMs: number): void {
    const { store } = this.context;
    const earliestMs = Object.values(changed).reduce((least, [, ms]) => Math.min(least, ms), toMs);
    store.transaction(() => {
      for (const time of store.times.after(earliestMs - 1)) {
        const [oldMs, newMs] = changed[time.id] ?? [];
        const isFromMeanwhile = time.ms >= toMs && time.ms < fromMs && time.kind !== "reset";
        const movedMs = time.ms + (fromMs - toMs);
        if (oldMs !== undefined && time.ms === newMs) time.set(oldMs);
        else if (isFromMeanwhile)
          time.set(time.kind === "past" ? Math.min(movedMs, nowMs) : movedMs);
      }
    });
    this.#forget();
  }

  #forget(): void {
    this.#last = undefined;
    rmSync(this.#file, { force: true });
  }
}
