import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { EMPTY_METER, type Meter, meterSchema } from "../../../core/capacity/meter";
import { messageOf, unlessBroken } from "../../../core/refusal";
import { type Ending, endingSchema, type Outcome } from "../../../core/workflows/session";
import { writeAtomically } from "../../../system/atomic-write";
import type { Home } from "../../../system/home";
import type { Installation } from "../../../system/installation";
import { tryLock } from "../../../system/lock";
import { raiseSignal } from "../../../system/signal";
import { endSessionProcesses, removeTemp } from "../../cleanup";
import { unpaid, unpriced } from "../../endings";
import {
  LOAD_SANDBOX,
  type Note,
  NOTE_SUFFIX,
  type SessionFiles,
  sessionFiles,
  type StoredSpec,
  type SupervisorInput,
  tempFolderFor,
} from "../../folder";
import { readJson } from "../../read-json";
import { ensureRuntime, pruneRuntimes, supervisorEnvironment } from "../../runtime";
import type { SessionSpec } from "../../spec";
import type { Executor } from "../executor";

const cleanupSchema = z.object({ token: z.string().min(1), temp: z.string() });

/** How long a spare supervisor waits once no session runs, so that an idle engine has no child. */
const SPARE_WAITS_MS = 3000;

/** Runs each session on this machine, under a supervisor that outlives this process. */
export class LocalExecutor implements Executor {
  /** Sessions whose supervisor is our own live child. It may not hold its lock yet. */
  private readonly children = new Set<number>();
  private readonly failedStarts = new Map<number, string>();
  /** Started ahead of its session, and waiting for its input. */
  private spare: ChildProcess | undefined;
  private spareTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly home: Home,
    protected readonly installation: Installation,
    /** The name of a session's folder. Its number is unique only if no other store has used this home. */
    private readonly folderName: (id: number) => string = String,
  ) {}

  /** Nothing here awaits, so that no `poll` of ours finds the session half started. */
  async start(
    id: number,
    spec: SessionSpec,
    secrets: Record<string, string>,
    hidden: string[] = [],
  ): Promise<void> {
    try {
      const files = this.openFolder(id);
      if (this.children.has(id) || existsSync(files.started) || existsSync(files.ending)) return;
      if (!existsSync(files.spec)) {
        const stored: StoredSpec = { ...spec, temp: tempFolderFor(spec.token) };
        writeAtomically(files.spec, JSON.stringify(stored));
      }
      this.assign(id, files, { secrets, hidden });
    } catch (error) {
      this.failedStarts.set(id, messageOf(error));
      this.wakeListeners();
    }
    // What cannot be pruned now only takes up room, and the next start tries again.
    void pruneRuntimes(this.home).catch(() => {});
  }

  /** Loading a supervisor takes as long as git takes to reset a worktree, so both happen at once. */
  expect(isConfined: boolean): void {
    this.dismissSpareLater();
    if (this.spare) return;
    // The start itself meets the same fault, and reports it.
    const child = unlessBroken(() => this.spawnSupervisor(isConfined ? [LOAD_SANDBOX] : []));
    const forget = (): void => {
      if (this.spare === child) this.spare = undefined;
    };
    this.spare = child?.on("error", forget).on("exit", forget);
  }

  async poll(id: number): Promise<Ending | undefined> {
    const ending = readJson(this.filesOf(id).ending, endingSchema);
    if (ending || this.children.has(id)) return ending;

    const files = this.openFolder(id);
    const lock = tryLock(files.lock);
    if (!lock) return undefined;
    try {
      // The supervisor may have ended between the first look and the lock.
      return readJson(files.ending, endingSchema) ?? (await this.settleAbandoned(id, files));
    } finally {
      lock.release();
    }
  }

  meter(id: number): Meter {
    return readJson(this.filesOf(id).meter, meterSchema) ?? EMPTY_METER;
  }

  stop(id: number): void {
    writeFileSync(this.openFolder(id).stop, "");
  }

  say(id: number, note: Note): void {
    writeAtomically(join(this.openFolder(id).inbox, `${note.id}${NOTE_SUFFIX}`), note.text);
  }

  async discard(id: number): Promise<void> {
    await rm(this.filesOf(id).folder, { recursive: true, force: true, maxRetries: 3 });
  }

  protected filesOf(id: number): SessionFiles {
    return sessionFiles(join(this.home.sessions, this.folderName(id)));
  }

  protected openFolder(id: number): SessionFiles {
    const files = this.filesOf(id);
    mkdirSync(files.inbox, { recursive: true, mode: 0o700 });
    return files;
  }

  private dismissSpareLater(): void {
    clearTimeout(this.spareTimer);
    this.spareTimer = setTimeout(() => {
      if (this.children.size === 0) this.takeSpare()?.stdin?.end();
    }, SPARE_WAITS_MS).unref();
  }

  private takeSpare(): ChildProcess | undefined {
    const { spare } = this;
    this.spare = undefined;
    return spare;
  }

  private spawnSupervisor(flags: string[] = []): ChildProcess {
    const runtime = ensureRuntime(this.home, this.installation);
    const crashLog = openSync(this.crashLog, "a");
    const child = spawn(process.execPath, [join(runtime, "bin", "supervisor.js"), ...flags], {
      cwd: this.home.root,
      env: supervisorEnvironment(runtime, this.installation.dist),
      stdio: ["pipe", "ignore", crashLog],
      detached: true,
      windowsHide: true,
    });
    closeSync(crashLog);
    child.stdin?.on("error", () => {});
    child.unref();
    return child;
  }

  private get crashLog(): string {
    return join(this.home.state, "supervisors.log");
  }

  private assign(
    id: number,
    files: SessionFiles,
    values: Pick<SupervisorInput, "secrets" | "hidden">,
  ): void {
    const child = this.takeSpare() ?? this.spawnSupervisor();
    this.children.add(id);

    const gone = (failure: string | undefined): void => {
      if (failure && !existsSync(files.started)) this.failedStarts.set(id, failure);
      this.children.delete(id);
      if (this.spare) this.dismissSpareLater();
      this.wakeListeners();
    };
    child.on("error", (error) => gone(error.message));
    child.on("exit", (code) => gone(code ? `it crashed, as ${this.crashLog} shows` : undefined));
    const folders = { folder: files.folder, signalsFolder: this.home.signals };
    child.stdin?.end(JSON.stringify({ ...folders, ...values } satisfies SupervisorInput));
  }

  /** Runs under the session's lock, so a supervisor that comes late finds the ending and leaves. */
  private async settleAbandoned(id: number, files: SessionFiles): Promise<Ending> {
    const started = existsSync(files.started);
    const cleanup = started ? readJson(files.spec, cleanupSchema) : undefined;
    if (cleanup) {
      await endSessionProcesses(cleanup.token);
      await removeTemp(cleanup.temp);
    }
    const failure = started ? undefined : this.failedStarts.get(id);
    this.failedStarts.delete(id);
    const outcome: Outcome = failure ? unstartable(failure) : { kind: "lost", started };
    const ending = started ? unpriced(outcome) : unpaid(outcome);
    writeAtomically(files.ending, JSON.stringify(ending));
    this.wakeListeners();
    return ending;
  }

  protected wakeListeners(): void {
    try {
      raiseSignal(this.home.signals);
    } catch {
      // The home is gone or the disk is full. Listeners still have their slow timer.
    }
  }
}

function unstartable(failure: string): Outcome {
  return {
    kind: "cannotRun",
    because: `The session's supervisor did not start: ${failure}.`,
    next: "Check that Millwright's home has free space, or install Millwright again.",
  };
}
