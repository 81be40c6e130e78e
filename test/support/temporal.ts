// A real Temporal server and real workers, each on a throwaway machine of its own.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../../src/sessions/supervisor/session";
import { cliFile, Repo, TestMachine } from "./machine";

/** A process of the test's own, with all that it has printed. */
export class Program {
  output = "";
  readonly ended: Promise<number | null>;
  readonly #child: ChildProcess;

  constructor(command: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
    const [program = "", ...args] = command;
    this.#child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.on("data", (chunk) => {
        this.output += chunk;
        this.#child.emit("printed");
      });
    }
    this.ended = once(this.#child, "close").then(([code]) => code);
  }

  static cli(machine: TestMachine, cwd: string, ...args: string[]) {
    return new Program([process.execPath, cliFile, ...args], { cwd, env: machine.env });
  }

  async prints(wanted: RegExp) {
    while (!wanted.test(this.output)) {
      const printed = once(this.#child, "printed").then(() => true);
      const isAlive = await Promise.race([printed, this.ended.then(() => false)]);
      if (!isAlive && !wanted.test(this.output))
        throw new Error(`It ended without printing ${wanted}:\n${this.output}`);
    }
  }

  get isOver() {
    return this.#child.exitCode !== null || this.#child.signalCode !== null;
  }

  signal(name: NodeJS.Signals) {
    this.#child.kill(name);
  }

  async kill() {
    this.signal("SIGKILL");
    await this.ended;
  }
}

export class TemporalServer {
  readonly #machine = new TestMachine();
  #program: Program | undefined;
  #port: number | undefined;

  constructor(private readonly temporal: string) {}

  get address() {
    return `127.0.0.1:${this.#port}`;
  }

  /** Its database holds every payload. */
  get folder() {
    return this.#machine.root;
  }

  /** After `halt` it comes back on the same port, with all that it knew. */
  async start() {
    this.#port ??= await freePort();
    const { root: cwd } = this.#machine;
    const env = { ...this.#machine.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
    const flags = [
      ["--headless", "--ip", "127.0.0.1", "--port", String(this.#port), "--log-level", "error"],
      ["--db-filename", join(cwd, "temporal.db"), "--sqlite-pragma", "synchronous=OFF"],
      ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"],
    ];
    this.#program = new Program([this.temporal, "server", "start-dev", ...flags.flat()], {
      cwd,
      env,
    });
    await this.#program.prints(/Server: /);
    const describe = [this.temporal, "operator", "namespace", "describe", "-n", "default"];
    while ((await new Program([...describe, "--address", this.address], { cwd, env }).ended) !== 0)
      if (this.#program.isOver) throw new Error(`Temporal did not start. ${this.#program.output}`);
    return this;
  }

  async halt() {
    await this.#program?.kill();
  }

  /** It comes back knowing nothing, as after its retention, or a restart with no database. */
  async forget() {
    await this.halt();
    for (const name of readdirSync(this.folder).filter((one) => one.startsWith("temporal.db")))
      rmSync(join(this.folder, name));
    await this.start();
  }

  async close() {
    await this.halt();
    this.#machine.remove();
  }
}

export class Worker {
  readonly machine = new TestMachine();
  program: Program | undefined;

  constructor(
    readonly name: string,
    private readonly sdk: string,
    settings: object,
  ) {
    this.machine.settings(settings);
  }

  launch(slots = 1) {
    const flags = ["--name", this.name, "--slots", String(slots), "--sdk", this.sdk];
    return (this.program = Program.cli(this.machine, this.machine.root, "worker", ...flags));
  }

  /** Resolves once it polls. */
  async start(slots?: number) {
    await this.launch(slots).prints(/is polling/);
    return this;
  }

  holds(path: string) {
    return path.startsWith(`${this.machine.root}/`);
  }

  /** Its sessions stop by themselves once it is gone. */
  async close() {
    await this.program?.kill();
    this.machine.remove();
  }
}

/** The bare repository that trees travel through. */
export function exchangeIn({ root, env }: TestMachine) {
  new Repo(root, env).git("init", "--quiet", "--bare", "exchange.git");
  return new Repo(join(root, "exchange.git"), env);
}
