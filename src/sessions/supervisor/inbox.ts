import { existsSync, watch } from "node:fs";
import { tryLock } from "../../system/lock";
import { type Note, noteIds, readNote, type SessionFiles } from "../folder";

type Listener = { onStop(): void; onNote(note: Note): void };

const SAFETY_NET_MS = 1000;

/** Delivers each note once, old ones included. Returns the function that stops listening. */
export function watchInbox(
  files: SessionFiles,
  ownerLock: string | undefined,
  listener: Listener,
): () => void {
  const delivered = new Set<number>();

  const look = (): void => {
    // With its folder deleted, nobody could ever stop the session or read its ending.
    if (existsSync(files.stop) || !existsSync(files.inbox)) return listener.onStop();
    if (ownerLock !== undefined && isReleased(ownerLock)) return listener.onStop();
    for (const id of noteIds(files).filter((found) => !delivered.has(found))) {
      delivered.add(id);
      listener.onNote(readNote(files, id));
    }
  };

  const closed = new AbortController();
  try {
    watch(files.inbox, { signal: closed.signal }, look).on("error", () => {});
  } catch {
    // The machine is out of watches. The timer does the job, later.
  }
  const timer = setInterval(look, SAFETY_NET_MS);
  // Only after the watch has begun, or a note written in between would wait for the timer.
  const firstLook = setImmediate(look);
  return () => {
    closed.abort();
    clearInterval(timer);
    clearImmediate(firstLook);
  };
}

function isReleased(ownerLock: string): boolean {
  if (!existsSync(ownerLock)) return true;
  const lock = tryLock(ownerLock);
  lock?.release();
  return lock !== undefined;
}
