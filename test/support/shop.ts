// A sample project, named shop, in a real engine with real git, SQLite and supervisors. Only agents and the clock are scripted.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Companion, Leadership } from "../../src/engine/tick/leadership";
import { type HomeContext, openHomeContext } from "../../src/engine/state/context";
import { operate } from "../../src/engine/api/commands/table";
import { projectAt } from "../../src/engine/api/commands/projects";
import { workIsDueWithin } from "../../src/engine/api/views/work-due";
import { openBallots } from "../../src/engine/api/views/ballots";
import { showTask } from "../../src/engine/api/views/tasks";
import { installationAt } from "../../src/system/installation";
import { nextSignal, raiseSignal } from "../../src/system/signal";
import { type Script, startScriptedAgents } from "./scripted-agents";
import { checkout, type Files, type Repo, TestMachine } from "./machine";

export const BROKEN = "BROKEN\n";

type Options = {
  files?: Files;
  config?: object;
  settings?: object;
  folder?: string;
  branch?: string;
};

export class Shop {
  readonly machine = new TestMachine();
  readonly checkLog = join(this.machine.root, "checks.log");
  agents: Awaited<ReturnType<typeof startScriptedAgents>>;
  repo: Repo;
  context: HomeContext;
  projectId: number;
  clockOffsetMs = 0;
  companions: Companion[] = [];
  #leadership: Leadership | undefined;
  #faults: unknown[] = [];

  /** The default check fails while any text file says BROKEN, and logs where and on what it ran. */
  async open({
    files = { "a.txt": "one\n" },
    config,
    settings,
    folder = "shop",
    branch,
  }: Options = {}) {
    this.agents = await startScriptedAgents();
    this.repo = this.machine.repo(folder, files, branch);
    this.configure(config);
    this.settings(settings);
    const context = await openHomeContext(
      this.machine.homeRoot,
      installationAt(checkout),
      this.machine.env,
    );
    this.context = { ...context, now: () => Date.now() + this.clockOffsetMs };
    this.projectId = (await projectAt(this.context, this.repo.path)).id;
    return this;
  }

  configure(config?: object) {
    const log = `echo "$(git rev-parse HEAD^{tree}) $PWD" >> '${this.checkLog}'`;
    this.repo.configure({
      retrospectives: "off",
      checks: { test: `${log}; ! grep -r BROKEN --include='*.txt' .` },
      ...config,
    });
  }

  settings(settings?: object) {
    this.machine.settings({
      sandbox: { mode: "off" },
      channels: { puppet: { runner: "command", command: this.agents.command } },
      models: { puppet: { channel: "puppet", id: "puppet-1" } },
      ...settings,
    });
  }

  add(
    title: string,
    build?: Script,
    {
      review,
      roles,
      ...input
    }: { review?: Script; roles?: Record<string, Script>; [field: string]: unknown } = {},
  ) {
    this.agents.scripts.set(title, { build, review, roles });
    return this.do("add", { title, ...input }).taskId;
  }

  do(name, input = {}) {
    return operate(this.context, this.projectId, name, input);
  }

  cli(...args: string[]) {
    return this.machine.cli(this.repo.path, args);
  }

  task(id: number) {
    return showTask(this.context, this.projectId, id);
  }

  ballots() {
    return openBallots(this.context, this.projectId);
  }

  states(...ids: number[]) {
    return ids.map((id) => this.task(id).state);
  }

  turns(id: number, role = "builder") {
    return this.agents.turns.filter((turn) => turn.task === id && turn.role === role);
  }

  checkRuns() {
    const rows = existsSync(this.checkLog)
      ? readFileSync(this.checkLog, "utf8").trim().split("\n")
      : [];
    return rows.map((row) => ({ tree: row.slice(0, 40), folder: row.slice(41) }));
  }

  worktrees() {
    return this.context.store.worktrees.ofProject(this.projectId);
  }

  /** Runs the engine in this process. Resolves after its first tick. */
  async start() {
    if (this.#leadership) return raiseSignal(this.context.home.signals);
    await new Promise<void>((resolve) => {
      const listener = { onTick: () => resolve(), onError: (error) => this.#faults.push(error) };
      this.#leadership = new Leadership(this.context, listener, this.companions);
    });
  }

  async stop() {
    await this.#leadership?.stop();
    this.#leadership = undefined;
  }

  async until(condition: () => unknown) {
    while (!condition()) {
      assert.deepEqual([...this.#faults, ...this.agents.faults], []);
      await nextSignal(this.context.home.signals);
    }
  }

  /** Runs until nothing can advance without the operator or the clock. */
  async settle() {
    await this.start();
    await this.until(() => !workIsDueWithin(this.context, 0));
  }

  async close() {
    await this.stop();
    this.agents.close();
    const { store, executor } = this.context;
    for (const { id } of existsSync(this.context.home.state) ? store.sessions.open() : []) {
      executor.stop(id);
      while (!(await executor.poll(id))) await nextSignal(this.context.home.signals);
    }
    this.context.close();
    this.machine.remove();
    assert.deepEqual([...this.#faults, ...this.agents.faults], []);
  }
}

/** Returns the function that opens a shop, which is closed after each test. */
export function shops() {
  const opened: Shop[] = [];
  afterEach(async () => {
    for (const shop of opened.splice(0)) await shop.close();
  });
  return async (options?: Options) => {
    const shop = await new Shop().open(options);
    opened.push(shop);
    return shop;
  };
}
