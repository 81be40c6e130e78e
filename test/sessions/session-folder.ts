import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Activity, Ending, Outcome } from "../../src/core/workflows/session";
import { followActivity } from "../../src/sessions/activity-log";
import { LocalExecutor } from "../../src/sessions/executors/local/local-executor";
import type { ProgramWork } from "../../src/sessions/runners/program";
import { RUNTIME_MARK } from "../../src/sessions/runtime";
import type { Confinement, SessionSpec } from "../../src/sessions/spec";
import { openHome } from "../../src/system/home";
import { installationAt } from "../../src/system/installation";
import { markedProcesses } from "../../src/system/processes";
import { onSignal } from "../../src/system/signal";

export const checkout = resolve(__dirname, "../..");

type Work = SessionSpec["work"];
export type Options = Partial<Omit<SessionSpec, "work">> & { secrets?: Record<string, string> };

/** A home, a repository and a linked worktree, all under a path with a space and an accent. */
export class SessionFolder {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "atelier é ")));
  readonly home = openHome(join(this.root, "home"));
  readonly repository = join(this.root, "repository");
  readonly cwd = join(this.home.worktrees, "1");
  readonly env = {
    PATH: process.env.PATH ?? "",
    HOME: join(this.root, "user"),
    npm_config_update_notifier: "false",
  };
  readonly executor = this.anotherExecutor();
  private readonly ids: number[] = [];
  private readonly closers: (() => unknown)[] = [];

  constructor() {
    mkdirSync(this.env.HOME);
    this.git("init", "-q", "-b", "main", this.repository);
    this.git("-C", this.repository, "commit", "-q", "--allow-empty", "-m", "Begin");
    this.git("-C", this.repository, "worktree", "add", "-q", "--detach", this.cwd);
  }

  /** As another window, or the engine after a restart, would have. */
  anotherExecutor(): LocalExecutor {
    return new LocalExecutor(this.home, installationAt(checkout));
  }

  git(...args: string[]): string {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { env: this.env, encoding: "utf8" }).trim();
  }

  /** What the engine asks for, plus any grants. */
  confinement(grants: Partial<Confinement> = {}): Confinement {
    return {
      closed: [this.env.HOME, this.home.root],
      readable: [],
      neverAsked: [this.home.root],
      prelude: [],
      readOnly: [join(this.repository, ".git"), join(this.cwd, ".git")],
      unreadable: [this.home.state, this.home.sessions],
      hosts: [],
      ports: [],
      sockets: [],
      ...grants,
      writable: [this.cwd, ...(grants.writable ?? [])],
    };
  }

  write(path: string, text: string): string {
    const file = resolve(this.cwd, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: 0o755 });
    return file;
  }

  read(path: string): string {
    return readFileSync(resolve(this.cwd, path), "utf8");
  }

  folder(id: number): string {
    return join(this.home.sessions, String(id));
  }

  spec(work: Work, options: Omit<Options, "secrets"> = {}): SessionSpec {
    const limits = { timeMs: 50_000, silenceMs: null };
    const env = { ...this.env, ...options.env };
    return { token: randomUUID(), cwd: this.cwd, work, limits, sandbox: null, ...options, env };
  }

  nextId(): number {
    return this.ids.push(this.ids.length + 1);
  }

  async start(work: Work, { secrets = {}, ...options }: Options = {}): Promise<number> {
    const id = this.nextId();
    await this.executor.start(id, this.spec(work, options), secrets);
    return id;
  }

  async run(work: Work, options: Options = {}): Promise<Ending> {
    return this.ending(await this.start(work, options));
  }

  /** Polls as the engine does: on every signal, and on a timer for a death that raises none. */
  async ending(id: number, executor = this.executor): Promise<Ending> {
    for (;;) {
      let wake = (): void => {};
      const woken = new Promise<void>((done) => (wake = done));
      const stopListening = onSignal(this.home.signals, wake);
      const timer = setTimeout(wake, 500);
      const ending = await executor.poll(id);
      if (!ending) await woken;
      stopListening();
      clearTimeout(timer);
      if (ending) return ending;
    }
  }

  /** The whole log, once the session has ended. */
  async activity(id: number): Promise<Activity[]> {
    const all: Activity[] = [];
    await followActivity(this.folder(id), (line) => all.push(line), new AbortController().signal);
    return all;
  }

  /** Waits until the session's program prints something. */
  printed(id: number, pattern: RegExp): Promise<RegExpExecArray> {
    return this.logged(id, "output", pattern);
  }

  async logged(id: number, wanted: Activity["kind"], pattern: RegExp): Promise<RegExpExecArray> {
    const seen = new AbortController();
    let match: RegExpExecArray | null = null;
    const look = ({ kind, text }: Activity): void => {
      match = kind === wanted ? pattern.exec(text) : null;
      if (match) seen.abort();
    };
    await followActivity(this.folder(id), look, seen.signal);
    return match ?? assert.fail(`Session ${id} ended without logging ${pattern}.`);
  }

  /** An ending is written just before its supervisor exits, and a refused one writes none. */
  async supervisorsGone(): Promise<void> {
    for (const name of readdirSync(this.home.runtimes)) {
      const runtime = join(this.home.runtimes, name);
      while ((await markedProcesses(RUNTIME_MARK, runtime)).length > 0) await setImmediate();
    }
  }

  onClose(closer: () => unknown): void {
    this.closers.push(closer);
  }

  async close(): Promise<void> {
    for (const id of this.ids) {
      this.executor.stop(id);
      await this.ending(id);
    }
    await this.supervisorsGone();
    for (const closer of this.closers) await closer();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Gives each test of the enclosing suite a workshop of its own. */
export function eachInSessionFolder(use: (shop: SessionFolder) => void): void {
  let shop: SessionFolder;
  beforeEach(() => use((shop = new SessionFolder())));
  afterEach(() => shop.close());
}

export function shell(command: string): Work {
  return { runner: "shell", command };
}

export function command(...words: string[]): ProgramWork & { runner: "command" } {
  const agent = { instructions: "Be exact.", prompt: "Add a greeting.", model: "other-1" };
  return {
    runner: "command",
    command: words,
    access: "edit",
    allowance: { usd: null, price: null, stopAtUse: null, overage: false },
    outputSchema: { type: "object" },
    ...agent,
  };
}

/** Asserts the kind of outcome, and narrows to it. */
export function outcome<Kind extends Outcome["kind"]>(
  ending: Ending,
  kind: Kind,
): Extract<Outcome, { kind: Kind }> {
  assert.equal(ending.outcome.kind, kind, JSON.stringify(ending.outcome));
  return ending.outcome as Extract<Outcome, { kind: Kind }>;
}
