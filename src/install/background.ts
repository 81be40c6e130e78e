// Starts and stops an engine that needs no window and no terminal.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../core/refusal";
import { clipStart } from "../core/text";
import type { HomeContext } from "../engine/state/context";
import { engineIsRunning } from "../engine/state/engine-lock";
import { present } from "../engine/state/presence";
import { fingerprint } from "../system/fingerprint";
import type { Home } from "../system/home";
import { cliFile } from "../system/installation";
import { raiseSignal } from "../system/signal";

type Host = Pick<HomeContext, "env" | "home" | "installation">;

export type EngineStatus = {
  running: boolean;
  /** How many editor windows are open on a project. */
  windows: number;
  /** The process ids of the engines in the background. */
  background: number[];
  /** Where those write their faults. */
  log: string;
};

const LOOK_AGAIN_MS = 50;
/** An engine finishes the steps that it has begun, and may first wait for a dead one's git. */
const PATIENCE_MS = 90_000;

const logFile = (home: Home): string => join(home.state, "background.log");
const stopFile = (home: Home): string => join(home.state, "stop");

export function engineStatus(home: Home): EngineStatus {
  return {
    running: engineIsRunning(home),
    windows: present(home, "window").length,
    background: [...present(home, "background"), ...present(home, "handover")],
    log: logFile(home),
  };
}

/** It runs on this process's Node, which in the editor is the editor's own. */
export function spawnEngine({ env, home, installation }: Host, ...flags: string[]): ChildProcess {
  // These would tie it to a window that is about to close.
  const kept = Object.entries(env).filter(([name]) => !name.startsWith("VSCODE_"));
  const log = openSync(logFile(home), "w", 0o600);
  const child = spawn(process.execPath, [cliFile(installation), "background", ...flags], {
    cwd: home.root,
    env: { ...Object.fromEntries(kept), ELECTRON_RUN_AS_NODE: "1", MILLWRIGHT_HOME: home.root },
    stdio: ["pipe", "ignore", log],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  child.unref();
  return child;
}

async function comesToHold(condition: () => boolean): Promise<boolean> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!condition()) {
    if (performance.now() > deadline) return false;
    await sleep(LOOK_AGAIN_MS);
  }
  return true;
}

/** Resolves once it leads or follows. Throws a refusal if it ends first. */
export async function startEngine(host: Host): Promise<void> {
  const { home } = host;
  const child = spawnEngine(host);
  child.stdin?.end();
  const isUp = (): boolean =>
    present(home, "background").includes(child.pid ?? 0) && engineIsRunning(home);
  const hasEnded = (): boolean => (child.exitCode ?? child.signalCode) !== null;
  if ((await comesToHold(() => hasEnded() || isUp())) && !hasEnded()) return;
  const said = clipStart(readFileSync(logFile(home), "utf8").trim(), 1000);
  throw new Refusal(`The engine did not start. ${said}`.trim(), 'Run "millwright doctor".');
}

/** Returns a test of whether `stopEngines` has been called since, by any process. */
export function watchForStop(home: Home): () => boolean {
  const atFirst = fingerprint([stopFile(home)]);
  return () => fingerprint([stopFile(home)]) !== atFirst;
}

/** Stops every engine but an editor window's. Agents at work carry on. */
export async function stopEngines(home: Home): Promise<void> {
  writeFileSync(stopFile(home), "");
  raiseSignal(home.signals);
  const haveStopped = (): boolean => {
    const { running, windows, background } = engineStatus(home);
    return background.length === 0 && (windows > 0 || !running);
  };
  if (await comesToHold(haveStopped)) return;
  const next = 'Look again with "millwright status". An older version stops only with Ctrl+C.';
  throw new Refusal("An engine is still running.", next);
}
