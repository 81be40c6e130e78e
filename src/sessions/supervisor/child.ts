import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Obstacle } from "../../core/refusal";
import type { Outcome } from "../../core/workflows/session";
import { favourMemory } from "../../system/heap";
import { signalGroup, signalTree, TERMINATION_GRACE_MS } from "../../system/processes";
import type { Note } from "../folder";
import { endSessionProcesses } from "../cleanup";
import { watchInbox } from "./inbox";
import { type LineReader, readLines } from "./output";
import type { Session } from "./session";
import { startWatchdog } from "./watchdog";

export type Program = {
  file: string;
  args: string[];
  env: Record<string, string>;
  /** Lets the platform's shell read `file` as a command line. */
  shell?: boolean;
};

type Wiring = {
  /** A number is an open file. */
  stdin: "pipe" | "ignore" | number;
  stdout: LineReader;
  /** Without a reader of its own, it joins standard output. */
  stderr?: LineReader;
  onNote?: (note: Note) => void;
  /** Asks the program to stop its work. It is signalled once that is done, or after a moment. */
  askToStop?: () => Promise<unknown>;
};

/** Any way to end but by an exit code of the program's own. */
type Interruption =
  | { kind: "stopped" }
  | { kind: "shutDown" }
  | { kind: "cutOff"; because: string }
  | { kind: "unstartable"; obstacle: Obstacle };

export type Exit = { kind: "exited"; code: number } | Interruption;

export type Child = {
  stdin: Writable | null;
  /** Resolves once the whole tree is gone and its output is read. */
  exit: Promise<Exit>;
  /** Ends the tree. The first reason given is the one that `exit` reports. */
  interrupt(why: Interruption): void;
};

/** A limit, because a process that escaped both the marker and the group may hold the pipes open for ever. */
const DRAIN_MS = 1000;

/** Starts the session's program, and holds it to the session's limits and inbox. */
export function startChild(session: Session, program: Program, wiring: Wiring): Child {
  const fifo = wiring.stderr ? undefined : openFifo(session.spec.temp);
  const child = spawn(program.file, program.args, {
    cwd: session.spec.cwd,
    env: program.env,
    shell: program.shell,
    stdio: [wiring.stdin, fifo?.writer ?? "pipe", fifo?.writer ?? "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  if (fifo) closeSync(fifo.writer);
  favourMemory();
  // A program is free to leave its input unread.
  child.stdin?.on("error", () => {});

  let interruption: Interruption | undefined;
  const interrupt = (why: Interruption): void => {
    if (interruption || !isRunning(child)) return;
    interruption = why;
    const asked = wiring.askToStop?.();
    if (!asked) return terminate(child);
    void Promise.race([asked, delay(TERMINATION_GRACE_MS)]).then(() => terminate(child));
  };

  const watchdog = startWatchdog(session.spec.limits, (because) =>
    interrupt({ kind: "cutOff", because }),
  );
  const closeInbox = watchInbox(session.files, session.spec.tether, {
    onStop: () => interrupt({ kind: "stopped" }),
    onNote: (note) => wiring.onNote?.(note),
  });
  process.on("SIGTERM", () => interrupt({ kind: "shutDown" }));

  const read = async (stream: Readable | null, reader: LineReader): Promise<void> => {
    stream?.on("data", () => watchdog.heardOutput());
    if (stream) await readLines(stream, reader, session.redact);
  };
  const drained = Promise.all([
    read(fifo?.reader ?? child.stdout, wiring.stdout),
    read(child.stderr, wiring.stderr ?? wiring.stdout),
  ]);

  const exit = ownExit(child).then(async (own) => {
    watchdog.cancel();
    closeInbox();
    await endLeftovers(child, session.spec.token);
    await Promise.race([drained, delay(DRAIN_MS)]);
    return interruption ?? own;
  });
  return { stdin: child.stdin, exit, interrupt };
}

export function interruptedOutcome(interruption: Interruption, tail: string): Outcome {
  switch (interruption.kind) {
    case "stopped":
      return { kind: "stopped" };
    case "shutDown":
      return { kind: "lost", started: true };
    case "cutOff":
      return { kind: "failed", because: interruption.because, tail };
    case "unstartable":
      return { kind: "cannotRun", ...interruption.obstacle };
  }
}

function ownExit(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    child.on("error", ({ message }) => {
      const because = `The program did not start: ${message}.`;
      const next = "Check that the program is installed and can be run.";
      resolve({ kind: "unstartable", obstacle: { because, next } });
    });
    child.on("exit", (code, signal) => {
      if (code === null) resolve({ kind: "cutOff", because: `It was killed by ${signal}.` });
      else resolve({ kind: "exited", code });
    });
  });
}

/** Until Node has reaped a child, its id cannot be given to another process. */
function isRunning(child: ChildProcess): child is ChildProcess & { pid: number } {
  return child.pid !== undefined && child.exitCode === null && child.signalCode === null;
}

function terminate(child: ChildProcess): void {
  const signal = (name: NodeJS.Signals): void => {
    if (isRunning(child)) signalTree(child.pid, name);
  };
  signal("SIGTERM");
  setTimeout(() => signal("SIGKILL"), TERMINATION_GRACE_MS);
}

/** The marker finds processes that left the group, and the group those that cleared their environment. */
async function endLeftovers({ pid }: ChildProcess, token: string): Promise<void> {
  const hasMembers = pid !== undefined && signalGroup(pid, "SIGTERM");
  await endSessionProcesses(token);
  if (hasMembers) signalGroup(pid, "SIGKILL");
}

type Fifo = { reader: Socket; writer: number };

/**
 * A true pipe, where it matters and can be had. Node's own are sockets, which Linux will not open
 * again by name, so a script's `echo > /dev/stderr` would fail on them.
 */
function openFifo(folder: string): Fifo | undefined {
  const path = join(folder, "output");
  if (process.platform !== "linux" || spawnSync("mkfifo", [path]).status !== 0) return undefined;
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  return { reader: new Socket({ fd, writable: false }), writer };
}
