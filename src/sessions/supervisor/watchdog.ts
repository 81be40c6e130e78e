import { plural } from "../../core/text";
import type { SessionSpec } from "../spec";

type Watchdog = { heardOutput(): void; cancel(): void };

const MAX_TICK_MS = 1000;

/**
 * Counts ticks instead of reading a clock. No tick fires while the machine sleeps, and missed ones
 * are not made up, so suspended time counts toward no limit.
 */
export function startWatchdog(
  { timeMs, silenceMs }: SessionSpec["limits"],
  onBreach: (because: string) => void,
): Watchdog {
  const tickMs = Math.ceil(Math.min(MAX_TICK_MS, timeMs / 10, (silenceMs ?? timeMs) / 10));
  let awakeMs = 0;
  let silentMs = 0;

  const timer = setInterval(() => {
    awakeMs += tickMs;
    silentMs += tickMs;
    if (awakeMs >= timeMs) {
      onBreach(`It ran past its time limit of ${durationText(timeMs)}.`);
    } else if (silenceMs !== null && silentMs > silenceMs) {
      onBreach(`It was silent for ${durationText(silenceMs)}.`);
    }
  }, tickMs);

  return {
    heardOutput: () => {
      silentMs = 0;
    },
    cancel: () => clearInterval(timer),
  };
}

function durationText(durationMs: number): string {
  const seconds = durationMs / 1000;
  return seconds % 60 === 0 ? plural(seconds / 60, "minute") : plural(seconds, "second");
}
