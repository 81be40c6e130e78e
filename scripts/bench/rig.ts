// A throwaway project with the built CLI as its engine. The bench adds and watches through the store.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { grantTo } from "../../src/engine/worktrees/denials";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { operate } from "../../src/engine/api/commands/table";
import { projectAt } from "../../src/engine/api/commands/projects";
import { workIsDueWithin } from "../../src/engine/api/views/work-due";
import { mapSummary } from "../../src/engine/api/views/map";
import { installationAt } from "../../src/system/installation";
import { nextSignal } from "../../src/system/signal";
import { checkout, cliFile, type Files, Repo, TestMachine } from "../../test/support/machine";
import { environmentIn } from "../trial/trial";
import { agentScript, type Builder } from "./agent";
import { liveChildren } from "./procfs";

const PATIENCE_MS = 600_000;

type RunningEngine = { child: ChildProcess; output: Promise<string> };

const open = new Set<Rig>();
/** Apart from the rigs, since one that fails to open has a machine too. */
const machines: TestMachine[] = [];

let closing = Promise.resolve();

/** One call at a time: after Ctrl+C, the measure that it breaks asks as well. */
export function closeRigs(): Promise<void> {
  closing = closing.then(async () => {
    for (const rig of open) await rig.close();
    for (const machine of machines.splice(0)) machine.remove();
  });
  return closing;
}

export class Rig {
  #engine: RunningEngine | undefined;

  private constructor(
    readonly machine: TestMachine,
    readonly repo: Repo,
    public context: HomeContext,
    readonly projectId: number,
  ) {}

  /** It stays open until `closeRigs`. */
  static async open(files: Files = { "a.txt": "one\n" }): Promise<Rig> {
    const machine = new TestMachine();
    machines.push(machine);
    const repo = machine.repo("project");
    // Git would otherwise pack a large repository in the background, in mid-measure.
    repo.git("config", "gc.auto", "0");
    repo.commit("Start", files);
    repo.git("gc", "--quiet");
    repo.configure({ checks: { test: "true" } });
    machine.settings(settingsFor());
    return Rig.#around(machine, repo);
  }

  /** A copy of a real project, as `init --yes` sets it up, with this machine's toolchains and registries. */
  static async clone(source: string): Promise<Rig> {
    const machine = new TestMachine();
    machines.push(machine);
    Object.assign(machine.env, environmentIn(machine.root), { HOME: machine.env.HOME });
    const repo = new Repo(join(machine.root, "project"), machine.env);
    execFileSync("git", ["clone", "--quiet", source, repo.path]);
    machine.settings(settingsFor());
    const { code, stderr } = await machine.cli(repo.path, ["init", "--yes"]);
    if (code !== 0) throw new Error(stderr);
    return Rig.#around(machine, repo);
  }

  static async #around(machine: TestMachine, repo: Repo): Promise<Rig> {
    const context = await contextOn(machine);
    const rig = new Rig(machine, repo, context, (await projectAt(context, repo.path)).id);
    open.add(rig);
    mkdirSync(rig.shared);
    grantTo(context, context.store.projects.get(rig.projectId), { write: [rig.shared] });
    // The first index would otherwise run in the background, in mid-measure.
    await mapSummary(context, rig.projectId, false);
    return rig;
  }

  /** What the project has been granted stays. */
  settings(settings?: object, builder?: Builder): void {
    const { sandbox } = parse(readFileSync(this.context.home.settingsFile, "utf8"));
    this.machine.settings({ ...settingsFor(builder), sandbox, ...settings });
  }

  /** Starts `millwright run`, and resolves to its process id once it has loaded. */
  async startEngine(nodeOptions: string[] = []): Promise<number> {
    const child = spawn(process.execPath, [...nodeOptions, cliFile, "run"], {
      cwd: this.repo.path,
      env: this.machine.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#engine = { child, output: text(child.stdout) };
    await once(child.stdout, "readable");
    return child.pid ?? NaN;
  }

  /** Resolves to all that the engine printed. */
  async stopEngine(): Promise<string> {
    const engine = this.#engine;
    this.#engine = undefined;
    engine?.child.kill();
    return (await engine?.output) ?? "";
  }

  add(title = "Add a file", after: number[] = []): number {
    const { taskId } = operate(this.context, this.projectId, "add", { title, after });
    if (taskId === undefined) throw new Error("No task was added.");
    return taskId;
  }

  async until(condition: () => boolean): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    while (!condition()) {
      if (this.#engine?.child.exitCode !== null) throw new Error("The engine is not running.");
      if (performance.now() > deadline) throw new Error("The engine is getting nowhere.");
      await nextSignal(this.context.home.signals);
    }
  }

  /** Resolves when nothing can advance without the operator. */
  settle(): Promise<void> {
    return this.until(() => !workIsDueWithin(this.context, 0));
  }

  /** Resolves once the engine has no child, so that no measure starts with a supervisor loaded. */
  async atRest(): Promise<void> {
    while (liveChildren(this.#engine?.child.pid ?? NaN) > 0) await sleep(100);
  }

  /** A builder's first command, which notes the time for `builderStartedAtMs`. */
  get noteTime(): string {
    return `date +%s%N > '${this.shared}'/$MILLWRIGHT_TASK`;
  }

  /** Zero until it has started. */
  builderStartedAtMs(taskId: number): number {
    const file = join(this.shared, String(taskId));
    return existsSync(file) ? Number(readFileSync(file, "utf8")) / 1e6 : 0;
  }

  /** A figure must never come from work that went wrong. */
  async landed(...ids: number[]): Promise<void> {
    await this.settle();
    for (const { id, state, wait } of ids.map((id) => this.context.store.tasks.get(id))) {
      if (state !== "done") throw new Error(`Task ${id} did not land. ${wait?.because}`);
    }
  }

  /** Copies the project and the home, and returns the way back to them. No engine may be running. */
  async checkpoint(): Promise<() => Promise<void>> {
    const copyAll = async (from: string, to: string): Promise<void> => {
      this.context.close();
      for (const folder of [this.repo.path, this.machine.homeRoot]) {
        rmSync(folder + to, { recursive: true, force: true });
        cpSync(folder + from, folder + to, { recursive: true });
      }
      this.context = await contextOn(this.machine);
    };
    await copyAll("", ".saved");
    return () => copyAll(".saved", "");
  }

  /** A folder in which sessions may write, to tell the bench what they do. */
  get shared(): string {
    return this.path("shared");
  }

  path(name: string): string {
    return join(this.machine.root, name);
  }

  async close(): Promise<void> {
    open.delete(this);
    await this.stopEngine();
    // Sessions outlive their engine.
    const { store, executor, home } = this.context;
    for (const { id } of store.sessions.open()) {
      executor.stop(id);
      while (!(await executor.poll(id))) await nextSignal(home.signals);
    }
    this.context.close();
  }
}

function settingsFor(builder?: Builder): object {
  return {
    channels: { script: { runner: "command", command: ["sh", "-c", agentScript(builder)] } },
    models: { script: { channel: "script", id: "instant" } },
  };
}

function contextOn(machine: TestMachine): Promise<HomeContext> {
  return openHomeContext(machine.homeRoot, installationAt(checkout), machine.env);
}
