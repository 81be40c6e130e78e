import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { quote } from "shell-quote";

type MarkedProcess = { pid: number; name: string };

const LOOK_AGAIN_MS = 20;
/** How long a process may take to tidy up after SIGTERM. */
export const TERMINATION_GRACE_MS = 2000;
/** A process stuck in the kernel outlives SIGKILL, but runs none of its own code again. */
const GIVE_UP_MS = 6000;

/**
 * The other live processes that started with `variable=value` in their environment. Unlike a stored
 * process id, a mark cannot come to name someone else's program. Windows shows none.
 */
export async function markedProcesses(variable: string, value: string): Promise<MarkedProcess[]> {
  if (process.platform === "win32") return [];
  const mark = `${variable}=${value}`;
  const found = process.platform === "linux" ? markedInProc(mark) : await markedInPs(mark);
  return found.filter(({ pid }) => pid !== process.pid);
}

function markedInProc(mark: string): MarkedProcess[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids
    .filter((pid) => `\0${readProc(pid, "environ")}`.includes(`\0${mark}\0`))
    .map((pid) => ({ pid: Number(pid), name: readProc(pid, "comm").trim() }));
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    // It ended after the listing, or it is another user's.
    return "";
  }
}

async function markedInPs(mark: string): Promise<MarkedProcess[]> {
  // -E prints the environment after the arguments. With none of its own, ps is never marked.
  const { stdout } = await promisify(execFile)("/bin/ps", ["-xwwE", "-o", "pid=,command="], {
    env: {},
    maxBuffer: 256 * 1024 * 1024,
  });
  return stdout
    .split("\n")
    .filter((line) => `${line} `.includes(` ${mark} `))
    .map((line) => line.trim().split(/\s+/, 2))
    .map(([pid, program = ""]) => ({ pid: Number(pid), name: basename(program) }));
}

/** Ends every marked process and the groups they lead, and resolves once they are gone. */
export async function endMarkedProcesses(variable: string, value: string): Promise<void> {
  const asked = new Set<number>();
  for (let waitedMs = 0; waitedMs < GIVE_UP_MS;) {
    // A fresh listing each time: a dying process may fork, and a dead one's id may be reused.
    const marked = await markedProcesses(variable, value);
    if (marked.length === 0) return;
    for (const { pid } of marked) {
      if (waitedMs >= TERMINATION_GRACE_MS) signalTree(pid, "SIGKILL");
      else if (!asked.has(pid)) signalTree(pid, "SIGTERM");
      asked.add(pid);
    }
    // Most are gone within a millisecond or two.
    const pauseMs = Math.min(waitedMs + 2, LOOK_AGAIN_MS);
    await delay(pauseMs);
    waitedMs += pauseMs;
  }
}

/** Signals the group that `pid` leads, or else the process alone. It must be known to be ours. */
export function signalTree(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === "win32") {
    execFile("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true }, () => {});
  } else if (!signalGroup(pid, signal)) {
    send(pid, signal);
  }
}

/** False when there is no such group, as always on Windows. */
export function signalGroup(leader: number, signal: NodeJS.Signals): boolean {
  return process.platform !== "win32" && send(-leader, signal);
}

function send(target: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** A program and its paths as one line for this system's shell. No Windows path holds a double quote. */
export function commandLine(...words: string[]): string {
  return process.platform === "win32" ? words.map((word) => `"${word}"`).join(" ") : quote(words);
}

/** Starts this process's own Node from a shell, even where that is an editor's. */
export function nodeCommand(): string {
  const asNode =
    process.platform === "win32" ? "set ELECTRON_RUN_AS_NODE=1&&" : "ELECTRON_RUN_AS_NODE=1";
  return `${asNode} ${commandLine(process.execPath)}`;
}
