// Starts one service, and waits for its sign that it is ready.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { connect } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import type { PlannedService } from "./plan";

export type Server = {
  service: PlannedService;
  port: number;
  /** Its `$SERVICE_DATA`. Its log and its marks lie beside it. */
  data: string;
  env: NodeJS.ProcessEnv;
};

/** `code` is what a check then exits with. */
export type Fault = { text: string; code: number };

/** A shell's codes for "cannot be executed" and "not found", which say nothing of the change. */
const [CANNOT_RUN, NOT_FOUND] = [126, 127];
const LOG_LINES = 30;

/**
 * The parent of a server, which ends all of it on SIGTERM. It keeps the session's mark, where PostgreSQL and
 * Redis overwrite their own environment. `cat` lasts until the server's last process has gone.
 */
const PARENT = `trap 'trap "" TERM; kill 0; (sleep 1.5; kill -9 0) & wait $all; kill -9 0' TERM
{ "$@"; echo $? > "$0"; } 2>&1 | (trap "" TERM; cat) &
all=$!
wait $all`;

/**
 * In a user namespace a server is never root, which PostgreSQL refuses to be, and cannot read its parents'
 * environment. Its own IPC namespace frees its shared memory, even if it is killed.
 */
const APART = ["unshare", "--user", "--ipc"];

function apartIfPossible(): string[] {
  const [program = "", ...args] = APART;
  return spawnSync(program, [...args, "true"]).status === 0 ? APART : [];
}

const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

function endOf(log: string): string {
  return textOf(log).trimEnd().split("\n").slice(-LOG_LINES).join("\n");
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect({ host: "localhost", port, autoSelectFamily: true });
  const isOpen = await once(socket, "connect").then(Boolean, () => false);
  socket.destroy();
  return isOpen;
}

/** Resolves to whether it succeeded. */
async function run(
  { env }: Server,
  command: string,
  options: { output?: number; timeout?: number },
): Promise<boolean> {
  const { output = "ignore", timeout } = options;
  const child = spawn("/bin/sh", ["-ec", command], {
    env,
    stdio: ["ignore", output, output],
    timeout,
    killSignal: "SIGKILL",
  });
  const [code] = await once(child, "exit");
  return code === 0;
}

function isReady(server: Server, timeout: number): Promise<boolean> | boolean {
  const { run: command, log } = server.service.ready;
  if (command !== undefined) return run(server, command, { timeout });
  return log === undefined ? isListening(server.port) : textOf(`${server.data}.log`).includes(log);
}

/** Returns the id of the process that ends it. */
export function spawnServer(server: Server, isConfined: boolean): number | undefined {
  const { service, data, env } = server;
  mkdirSync(data, { recursive: true });
  rmSync(`${data}.exit`, { force: true });
  const log = openSync(`${data}.log`, "w");
  const apart = isConfined || service.use ? apartIfPossible() : [];
  const args = ["-c", PARENT, `${data}.exit`, ...apart, "/bin/sh", "-ec", service.start];
  const child = spawn("/bin/sh", args, { env, detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  child.unref();
  return child.pid;
}

export async function awaitReady(server: Server): Promise<Fault | undefined> {
  const { service, data, port } = server;
  const deadlineMs = performance.now() + service.timeoutMs;
  const fault = (how: string, code: number): Fault => ({
    text: `${endOf(`${data}.log`)}\nThe service "${service.name}" ${how}`.trim(),
    code,
  });
  for (;;) {
    const leftMs = Math.ceil(deadlineMs - performance.now());
    if (leftMs <= 0) {
      const how = `was not ready after ${service.timeoutMs / 1000}s. It must listen on $SERVICE_PORT, which was ${port}. Correct its "start" or "ready" in the config, or raise its "timeout".`;
      return fault(how, CANNOT_RUN);
    }
    if (await isReady(server, leftMs)) return undefined;
    // A command that exits with 0 may have left its server in the background.
    const code = Number(textOf(`${data}.exit`));
    if (code !== 0)
      return fault(
        `exited with code ${code} as it started.`,
        code === NOT_FOUND ? code : CANNOT_RUN,
      );
    await delay(service.ready.run === undefined ? 10 : 100);
  }
}

export function missingProgram({ service: { missing } }: Server): Fault | undefined {
  return missing && { text: `${missing.because} ${missing.next}`, code: NOT_FOUND };
}

/** It may be the change's own migration that fails, so that counts as the check's failure. */
export async function prepareData(server: Server): Promise<Fault | undefined> {
  const { service, data } = server;
  const [mark, log] = [`${data}.prepared`, `${data}.prepare.log`];
  if (service.prepare === undefined || existsSync(mark)) return undefined;
  const output = openSync(log, "w");
  const hasSucceeded = await run(server, service.prepare, { output });
  closeSync(output);
  if (hasSucceeded) {
    writeFileSync(mark, "");
    return undefined;
  }
  const text = `${endOf(log)}\nPreparing the service "${service.name}" failed: ${service.prepare}`;
  return { text: text.trim(), code: 1 };
}
