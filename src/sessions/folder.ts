import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Activity } from "../core/workflows/session";
import type { SessionSpec } from "./spec";

/** A session's files. The executor, the supervisor and the front ends communicate only through these. */
export type SessionFiles = {
  folder: string;
  spec: string;
  /** The session is alive for as long as a supervisor holds this. */
  lock: string;
  /** Made under the lock before any work, so that work never begins twice. */
  started: string;
  events: string;
  meter: string;
  /** One file per note, named `<id>.note`, beside `stop`. */
  inbox: string;
  stop: string;
  ending: string;
};

/** The spec as stored. `temp` is chosen first, so that it is found after any crash. */
export type StoredSpec = SessionSpec & { temp: string };

/** What a supervisor reads from its standard input. */
export type SupervisorInput = {
  folder: string;
  signalsFolder: string;
  /** These join the session's environment. */
  secrets: Record<string, string>;
  /** These values are only replaced in its log and its ending. The session is not given them. */
  hidden: string[];
};

export type Note = { id: number; text: string };

/** Tells a supervisor that its session will probably be confined. */
export const LOAD_SANDBOX = "--load-sandbox";

export const NOTE_SUFFIX = ".note";

export function sessionFiles(folder: string): SessionFiles {
  return {
    folder,
    spec: join(folder, "spec.json"),
    lock: join(folder, "lock"),
    started: join(folder, "started"),
    events: join(folder, "events.jsonl"),
    meter: join(folder, "meter.json"),
    inbox: join(folder, "inbox"),
    stop: join(folder, "inbox", "stop"),
    ending: join(folder, "ending.json"),
  };
}

/** Tools make sockets in the temporary folder, and a socket's whole path has about 100 bytes. */
const MAX_TEMP_ROOT_LENGTH = 32;

/** A user's temporary folders share one parent, so that the sandbox can hide the other sessions'. */
export function tempFolderFor(token: string): string {
  const isUsable = process.platform === "win32" || tmpdir().length <= MAX_TEMP_ROOT_LENGTH;
  const root = realpathSync(isUsable ? tmpdir() : "/tmp");
  return join(root, `mw-${process.getuid?.() ?? "sessions"}`, token.slice(-12));
}

export function makeTempFolder(temp: string): void {
  mkdirSync(temp, { recursive: true, mode: 0o700 });
  // Its name is known beforehand, so another user could have made it first.
  const parent = lstatSync(dirname(temp));
  if (!parent.isDirectory() || parent.uid !== (process.getuid?.() ?? parent.uid))
    throw new Error(`${dirname(temp)} is not this user's own folder. Delete it.`);
}

/** One line of `events`. */
export function activityLine(kind: Activity["kind"], text: string): string {
  const activity: Activity = { atMs: Date.now(), kind, text };
  return `${JSON.stringify(activity)}\n`;
}

export function noteIds({ inbox }: SessionFiles): number[] {
  return readdirSync(inbox)
    .filter((name) => name.endsWith(NOTE_SUFFIX))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);
}

export function readNote({ inbox }: SessionFiles, id: number): Note {
  return { id, text: readFileSync(join(inbox, id + NOTE_SUFFIX), "utf8") };
}
