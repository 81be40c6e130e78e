import { existsSync, type FSWatcher, watch } from "node:fs";
import { open } from "node:fs/promises";
import { printable } from "../core/text";
import { type Activity, activitySchema } from "../core/workflows/session";
import { sessionFiles } from "./folder";
import { parseJson } from "./read-json";

const SAFETY_NET_MS = 250;
const NEWLINE = 0x0a;

/** Replays a session's log and then follows it, until the session has ended or `signal` aborts. */
export async function followActivity(
  sessionFolder: string,
  onActivity: (activity: Activity) => void,
  signal: AbortSignal,
): Promise<void> {
  const files = sessionFiles(sessionFolder);
  let offset = 0;
  let existed = false;
  while (!signal.aborted) {
    // Both come before the read, so that no line can fall between a read and a wait or the end.
    const change = nextChange(sessionFolder, signal);
    const exists = existsSync(sessionFolder);
    const isOver = existsSync(files.ending) || (existed && !exists);
    existed = exists;
    try {
      offset = await replay(files.events, offset, onActivity, signal);
      if (isOver) return;
      await change.happened;
    } finally {
      change.cancel();
    }
  }
}

/** All that an ended command printed, given the tail in its ending. Empty if the log is not whole. */
export async function wholeOutput(sessionFolder: string, tail: string): Promise<string> {
  if (!tail.startsWith("…")) return tail;
  const batches: string[] = [];
  await replay(
    sessionFiles(sessionFolder).events,
    0,
    ({ kind, text }) => kind === "output" && batches.push(text),
    new AbortController().signal,
  );
  const output = batches.join("\n");
  return output.trimEnd().endsWith(tail.slice(1)) ? output : "";
}

/** Returns the offset after the last whole line. The supervisor may be in the middle of the next. */
async function replay(
  file: string,
  start: number,
  onActivity: (activity: Activity) => void,
  signal: AbortSignal,
): Promise<number> {
  const handle = await open(file).catch(() => undefined);
  if (!handle) return start;
  let offset = start;
  let unread = Buffer.alloc(0);
  for await (const chunk of handle.createReadStream({ start })) {
    unread = Buffer.concat([unread, chunk]);
    const end = unread.lastIndexOf(NEWLINE) + 1;
    for (const activity of unread.toString("utf8", 0, end).split("\n").flatMap(parseLine)) {
      if (signal.aborted) return offset;
      onActivity({ ...activity, text: printable(activity.text) });
    }
    offset += end;
    unread = unread.subarray(end);
  }
  return offset;
}

/** A line may be torn by a crash, or of a kind that only a newer version knows. */
function parseLine(line: string): Activity[] {
  const activity = line && parseJson(line, activitySchema);
  return activity ? [activity] : [];
}

function nextChange(
  folder: string,
  signal: AbortSignal,
): { happened: Promise<void>; cancel(): void } {
  let wake = (): void => {};
  const happened = new Promise<void>((resolve) => {
    wake = () => resolve();
  });
  const timer = setTimeout(wake, SAFETY_NET_MS);
  signal.addEventListener("abort", wake);
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(folder, wake).on("error", wake);
  } catch {
    // The folder is not there yet, and the timer will find it.
  }
  const cancel = (): void => {
    clearTimeout(timer);
    signal.removeEventListener("abort", wake);
    watcher?.close();
  };
  return { happened, cancel };
}
