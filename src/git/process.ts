// One git process, from its start to the end of its output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../core/refusal";
import { signalTree } from "../system/processes";

export type ProcessOptions = {
  cwd: string;
  env: Record<string, string>;
  input?: string | Uint8Array;
  /** How long it may print nothing. */
  timeoutMs?: number;
  /** In a process group of its own, so that the Ctrl+C that stops the engine lets it finish. */
  sheltered?: boolean;
};

export type Printed = { code: number; stdout: Buffer; stderr: string };

/** A limit, so that a hung git cannot block its task or project for ever. */
const MAX_SILENCE_MS = 30 * 60_000;
/** A signing agent or an SSH connection that git has started may keep its output open. */
const DRAIN_MS = 1000;
/** What git itself gives when it dies. */
const FATAL = 128;

/** Throws if git cannot start, since that must not pass for an answer. */
export async function runGit(args: string[], options: ProcessOptions): Promise<Printed> {
  const { cwd, env, input, timeoutMs, sheltered } = options;
  const child = spawn("git", args, { cwd, env, detached: sheltered, windowsHide: true });
  await once(child, "spawn").catch((error: unknown) => {
    throw new Error(`git did not start in ${cwd}: ${messageOf(error)}`);
  });
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  // Its whole group, if it has one, since a filter that hangs keeps git's output open.
  const stop = (): void => {
    if (sheltered && child.pid !== undefined) signalTree(child.pid, "SIGTERM");
    else child.kill();
  };
  const silence = setTimeout(stop, timeoutMs ?? MAX_SILENCE_MS);
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on("data", (chunk: Buffer) => {
      printed[name].push(chunk);
      silence.refresh();
    });
  }
  // Git may end before it has read all its input.
  child.stdin.on("error", () => {}).end(input);

  return new Promise((resolve) => {
    let draining: NodeJS.Timeout | undefined;
    const finish = (code: number | null): void => {
      for (const timer of [silence, draining]) clearTimeout(timer);
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      const stderr = Buffer.concat(printed.stderr).toString();
      resolve({ code: code ?? FATAL, stdout: Buffer.concat(printed.stdout), stderr });
    };
    child.on("close", (code) => finish(code));
    child.on("exit", (code) => {
      // The immediate comes after what is still in the pipes, however late the timer was.
      if (timeoutMs !== undefined || code === null)
        draining = setTimeout(() => setImmediate(finish, code), DRAIN_MS);
    });
  });
}
