// The one `millwright run` that lasts the whole soak.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { cliFile, type TestMachine } from "../support/machine";

const PATIENCE_MS = 60_000;

export class RunningEngine {
  readonly #child: ChildProcess;
  #errors = "";

  constructor(machine: TestMachine, cwd: string) {
    const probe = ["--expose-gc", "--require", join(__dirname, "heap-probe.cjs")];
    this.#child = spawn(process.execPath, [...probe, cliFile, "run"], {
      cwd,
      env: machine.env,
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    this.#child.stderr?.on("data", (chunk) => (this.#errors += String(chunk)));
  }

  get pid() {
    return this.#child.pid ?? NaN;
  }

  get #hasEnded() {
    return this.#child.exitCode !== null || this.#child.signalCode !== null;
  }

  assertHealthy() {
    assert.equal(this.#errors, "", `The engine reported an error: ${this.#errors}`);
    assert.ok(!this.#hasEnded, "The engine has ended.");
  }

  /** Its objects and buffers after a full garbage collection. */
  async heapBytes() {
    const answers = this.#child.stdio[3];
    assert.ok(answers);
    const answer = once(answers, "data", { signal: AbortSignal.timeout(PATIENCE_MS) });
    this.#child.kill("SIGUSR2");
    return Number(String((await answer)[0]));
  }

  async stop() {
    if (this.#hasEnded) return;
    const exit = once(this.#child, "exit", { signal: AbortSignal.timeout(PATIENCE_MS) });
    this.#child.kill();
    await exit.finally(() => this.#child.kill("SIGKILL"));
  }
}
