// A context with a store and worktrees of its own, so that a drill needs no engine lock and joins no queue.
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../engine/runs/collect";
import type { HomeContext } from "../engine/state/context";
import { type ProjectContext, repositoryOf } from "../engine/state/project-context";
import type { Step } from "../engine/state/step";
import { worktreesIn } from "../git/registrations";
import { removeWorktree } from "../git/worktree";
import { LocalExecutor } from "../sessions/executors/local/local-executor";
import { Database } from "../store/database";
import type { Session } from "../store/sessions";
import { storeOver } from "../store/store";
import { type Lock, tryLock } from "../system/lock";
import { remove } from "../system/remove";
import { nextSignal } from "../system/signal";
import { recordInLedger, SharedLedger } from "./spending";

/** Inside the operator's state folder, which no agent or check may read. */
const recordsOf = ({ home }: Pick<HomeContext, "home">): string => join(home.state, "drills");

export class Scratch {
  readonly homeContext: HomeContext;
  /** For files that sessions must be able to read. Its name does not tell a model that this is a drill. */
  readonly folder: string;
  /** The session that ended last. */
  latest: Session | undefined;
  readonly #records: string;

  private constructor(
    private readonly operator: ProjectContext,
    private readonly name: string,
    private readonly lock: Lock,
  ) {
    const { home, installation, env, storedKeys } = operator;
    this.folder = join(home.worktrees, name);
    this.#records = join(recordsOf(operator), name);
    const sessions = join(this.#records, "sessions");
    mkdirSync(sessions, { recursive: true, mode: 0o700 });
    mkdirSync(this.folder, { recursive: true });
    const database = new Database(join(this.#records, "store.sqlite"), () => undefined);
    database.migrate();
    this.homeContext = {
      // The rest is the operator's own, so the settings and the sandbox are too.
      home: { ...home, worktrees: this.folder },
      installation,
      env,
      storedKeys,
      store: { ...storeOver(database), ledger: new SharedLedger(database, operator.store.ledger) },
      executor: new LocalExecutor({ ...home, sessions }, installation),
      now: () => operator.now(),
      close: () => database.close(),
    };
  }

  /** First cleans up after any drill that was killed. */
  static async open(operator: ProjectContext): Promise<Scratch> {
    const records = recordsOf(operator);
    mkdirSync(records, { recursive: true, mode: 0o700 });
    const claim = (name: string): Scratch | undefined => {
      const lock = tryLock(join(records, `${name}.lock`));
      return lock && new Scratch(operator, name, lock);
    };
    for (const entry of readdirSync(records, { withFileTypes: true })) {
      if (entry.isDirectory()) await claim(entry.name)?.close();
    }
    const scratch = claim(`scratch-${randomBytes(6).toString("hex")}`);
    if (!scratch) throw new Error("Another process holds a new drill's lock.");
    return scratch;
  }

  /** Repeats a step, as the tick would, until it has a result. */
  async settle<T>(step: () => Promise<Step<T>>, signal: AbortSignal): Promise<Step<T>> {
    for (;;) {
      signal.throwIfAborted();
      const result = await step();
      if (result.kind !== "pending") return result;
      const sessions = this.homeContext.store.sessions.open();
      if (sessions.length === 0) throw new Error("A drill's step waits, and nothing is running.");
      for (const session of sessions) await this.#outwait(session, signal);
    }
  }

  async close(): Promise<void> {
    const { store, executor } = this.homeContext;
    for (const session of store.sessions.open()) {
      executor.stop(session.id);
      await this.#outwait(session);
    }
    // Git is asked, since the store forgets a worktree whose making was interrupted.
    for (const project of store.projects.all()) {
      const repository = repositoryOf(this.homeContext, project);
      for (const { path, gitDir } of worktreesIn(repository, this.folder))
        await removeWorktree(repository, path, gitDir);
    }
    this.homeContext.close();
    await remove(this.folder);
    await remove(this.#records);
    this.lock.release();
    await remove(`${this.#records}.lock`);
  }

  async #outwait(session: Session, signal?: AbortSignal): Promise<void> {
    const { homeContext, operator, name } = this;
    await recordInLedger(operator, name, homeContext, session);
    while (!(await homeContext.executor.poll(session.id))) {
      signal?.throwIfAborted();
      await nextSignal(homeContext.home.signals);
    }
    // Nothing is wanted from a worktree that is about to go, and its repository may have gone.
    if (signal || session.channel !== null) await collect(homeContext, session);
    this.latest = homeContext.store.sessions.withKey(session.key) ?? session;
    await recordInLedger(operator, name, homeContext, this.latest);
  }
}
