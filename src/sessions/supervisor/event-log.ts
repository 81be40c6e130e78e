import { appendFileSync, openSync } from "node:fs";
import { printable } from "../../core/text";
import type { Activity } from "../../core/workflows/session";
import { activityLine } from "../folder";
import type { Redact } from "./redaction";

export type Log = (kind: Activity["kind"], text: string) => void;

/** How much the log shows of what a model says, and of one line of a tool's call or answer. */
export const MAX_SPEECH_LENGTH = 8000;
export const MAX_LINE_LENGTH = 200;

const MAX_BYTES = 8 * 1024 * 1024;
const FULL = "The log is full at 8 MB. The session goes on, but the rest is not shown.";

export function openEventLog(file: string, redact: Redact): Log {
  const descriptor = openSync(file, "a", 0o600);
  let roomBytes = MAX_BYTES;

  return (kind, text) => {
    if (roomBytes < 0) return;
    const line = activityLine(kind, redact(printable(text)));
    roomBytes -= Buffer.byteLength(line);
    try {
      appendFileSync(descriptor, roomBytes < 0 ? activityLine("notice", FULL) : line);
    } catch {
      // A full disk costs the log, but must not leave the agent without its supervisor.
      roomBytes = -1;
    }
  };
}
