// Shows long work at a terminal, and lets it be stopped.
import { clip, oneLine } from "../core/text";

/** Overwrites a single progress line, if standard error is a terminal. */
export function showActivity(activity: string): void {
  if (!process.stderr.isTTY) return;
  const text = activity && clip(`${oneLine(activity)}…`, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r\u001B[K${text}`);
}

/** Aborts on a signal. The handlers stay installed, so a second Ctrl+C cannot interrupt clean-up. */
export function interruption(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  return stop.signal;
}
