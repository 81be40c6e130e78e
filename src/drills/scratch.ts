// A context with a store and worktrees of its own, so that a drill or an evaluation needs no engine lock and joins no queue.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { allEnded } from "../core/all-ended";
import { collect } from "../engine/runs/collect";
import { type HomeContext, storeFile } from "../engine/state/context";
import { repositoryOf } from "../engine/state/project-context";
import type { Step } from "../engine/state/step";
import { worktreesIn } from "../git/registrations";
import { removeWorktree } from "../git/worktree";
import { LocalExecutor } from "../sessions/executors/local/local-executor";
import { RemoteExecutor } from "../sessions/executors/temporal/remote-executor";
import { Database } from "../store/database";
import type { Session } from "../store/sessions";
import { storeOver } from "../store/store";
import { type Lock, tryLock } from "../system/lock";
import { remove } from "../system/remove";
import { nextSignal, raiseSignal } from "../system/signal";
import { type Payer, recordInLedger, SharedLedger } from "./spending";

/** The folders of the drills, and of one project's evaluation. No agent or check may read them. */
const drillRecords = ({ home }: Payer): string => join(home.state, "drills");
const keptRecords = ({ home, project }: Payer): string =>
  join(home.state, "evaluations", project.uid);

export class Scratch {
  readonly homeContext: HomeContext;
  /** For files that sessions must be able to read. Its name does not tell a model that this is a drill. */
  readonly folder: string;
  /** The session that ended last. */
  latest: Session | undefined;

  /** One with no lock is kept. */
  private constructor(
    private readonly operator: Payer,
    private readonly records: string,
    private readonly lock?: Lock,
  ) {
    const { installation, env } = operator;
    this.folder = join(operator.home.worktrees, basename(records));
    const sessions = join(records, "sessions");
    // The rest is the operator's own, so the settings and the sandbox are too.
    const borrowed = { ...operator.home, worktrees: this.folder };
    const own = {
      ...borrowed,
      sessions,
      state: records,
      backups: join(records, "backups"),
      signals: join(this.folder, "signals"),
      settingsFile: join(this.folder, "settings.yaml"),
    };
    mkdirSync(sessions, { recursive: true, mode: 0o700 });
    mkdirSync(lock ? this.folder : own.signals, { recursive: true });
    const database = new Database(
      storeFile(own),
      () => (lock ? undefined : raiseSignal(own.signals)),
      `Delete ${records} and ${this.folder}, and try again. They hold only a drill or an evaluation's attempt. That ends its sessions on this machine, but none on a worker.`,
    );
    database.migrate();
    const store = {
      ...storeOver(database),
      ledger: new SharedLedger(database, operator.store.ledger),
    };
    const remote = lock
      ? undefined
      : new RemoteExecutor(own, installation, env, (id) => store.sessions.uidOf(id));
    this.homeContext = {
      home: lock ? borrowed : own,
      installation,
      env,
      storedKeys: new Map(operator.storedKeys),
      store,
      executor: remote ?? new LocalExecutor({ ...borrowed, sessions }, installation),
      now: () => operator.now(),
      close: () => {
        remote?.close();
        database.close();
      },
    };
  }

  static #claim(operator: Payer, name: string): Scratch | undefined {
    const records = join(drillRecords(operator), name);
    const lock = tryLock(`${records}.lock`);
    try {
      return lock && new Scratch(operator, records, lock);
    } catch (error) {
      lock?.release();
      throw error;
    }
  }

  /** Cleans up after any drill that was killed, and stops its sessions. */
  static async closeAbandoned(operator: Payer): Promise<void> {
    const records = drillRecords(operator);
    mkdirSync(records, { recursive: true, mode: 0o700 });
    const folders = readdirSync(records, { withFileTypes: true }).filter((one) =>
      one.isDirectory(),
    );
    await allEnded(folders.map(async ({ name }) => Scratch.#claim(operator, name)?.close()));
  }

  static async open(operator: Payer): Promise<Scratch> {
    await Scratch.closeAbandoned(operator);
    const scratch = Scratch.#claim(operator, `scratch-${randomBytes(6).toString("hex")}`);
    if (!scratch) throw new Error("Another process holds a new drill's lock.");
    return scratch;
  }

  /**
   * One that an engine can run in, with settings of its own and the operator's workers. Until it is closed, the same
   * key finds it again. Call it under the lock of the project's evaluation.
   */
  static kept(operator: Payer, key: string): Scratch {
    return new Scratch(operator, join(keptRecords(operator), `scratch-${key}`));
  }

  static keptKeys(operator: Payer): string[] {
    const folder = keptRecords(operator);
    return existsSync(folder)
      ? readdirSync(folder).map((name) => name.replace("scratch-", ""))
      : [];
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

  /** Waits for the end of every session, and records it. */
  async stopSessions(): Promise<void> {
    const { store, executor } = this.homeContext;
    const sessions = store.sessions.open();
    for (const { id } of sessions) executor.stop(id);
    for (const session of sessions) await this.#outwait(session);
  }

  /** After a failure it is abandoned, so the next drill or stop tries again. */
  async close(): Promise<void> {
    try {
      await this.stopSessions()
        .then(() => this.#removeWorktrees())
        .finally(() => this.homeContext.close());
      await remove(this.folder);
      await remove(this.records);
    } finally {
      this.lock?.release();
    }
    await remove(`${this.records}.lock`);
  }

  /** Git is asked, since the store forgets a worktree whose making was interrupted. */
  async #removeWorktrees(): Promise<void> {
    for (const project of this.homeContext.store.projects.all()) {
      const repository = repositoryOf(this.homeContext, project);
      for (const { path, gitDir } of worktreesIn(repository, this.folder))
        await removeWorktree(repository, path, gitDir);
    }
  }

  async #outwait(session: Session, signal?: AbortSignal): Promise<void> {
    const { homeContext, operator } = this;
    await recordInLedger(operator, homeContext, session);
    while (!(await homeContext.executor.poll(session.id))) {
      signal?.throwIfAborted();
      await nextSignal(homeContext.home.signals);
    }
    // Nothing is wanted from a worktree that is about to go, and its repository may have gone.
    if (signal || !this.lock || session.channel !== null) await collect(homeContext, session);
    this.latest = homeContext.store.sessions.withKey(session.key) ?? session;
    await recordInLedger(operator, homeContext, this.latest);
  }
}
