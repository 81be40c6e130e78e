import { setTimeout as sleep } from "node:timers/promises";
import { KeepAwake } from "../../system/keep-awake";
import { markedProcesses } from "../../system/processes";
import { onSignal, raiseSignal } from "../../system/signal";
import type { HomeContext } from "../state/context";
import { EngineLock } from "../state/engine-lock";
import { ENGINE_MARK, usableSettings } from "../state/project-context";
import { Engine } from "./engine";
import { workIsDueWithin } from "../api/views/work-due";

/** Signals wake the engine. This only catches what raises none: timers, files, a process's death. */
const SAFETY_NET_MS = 1000;
const STRAY_GIT_TIMEOUT_MS = 60_000;
/** Long enough to stay up for the reset of a five-hour usage window. */
const AWAKE_HORIZON_MS = 6 * 3_600_000;

export type LeadershipListener = {
  /** Called after every wake-up, whether this process leads or follows. */
  onTick(leads: boolean): void;
  onError(error: unknown): void;
  /** While this holds it only follows, even if nobody leads. */
  givesWay?(): boolean;
};

/** Something that only the leader may do, such as reading a bot's chat. */
export type Companion = {
  /** After every tick. It starts what is missing, and does not wait. */
  afterTick(): void;
  /** Called before the engine lock is released. A later tick starts it again. */
  stop(): Promise<void>;
};

/** Runs the engine whenever this process can have the engine lock, and follows while it cannot. */
export class Leadership {
  readonly #lock: EngineLock;
  readonly #keepAwake: KeepAwake;
  readonly #timer: NodeJS.Timeout;
  readonly #stopListening: () => void;
  #engine: Engine | undefined;
  /** Set while the lock is being taken or released. No tick runs meanwhile. */
  #handover: Promise<void> | undefined;
  #isWakePending = false;
  #stopped = false;

  constructor(
    private readonly context: HomeContext,
    private readonly listener: LeadershipListener,
    private readonly companions: readonly Companion[] = [],
  ) {
    this.#lock = new EngineLock(context.home, context.installation);
    this.#keepAwake = new KeepAwake(context.env);
    this.#timer = setInterval(() => this.#wake(), SAFETY_NET_MS);
    this.#stopListening = onSignal(context.home.signals, () => this.#wake());
    this.#wake();
  }

  /** Lets the steps under way finish. Sessions run on, and the next engine adopts them. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#timer);
    this.#stopListening();
    await this.#handover;
    await this.#stepDown();
  }

  #wake(): void {
    if (this.#isWakePending) return;
    this.#isWakePending = true;
    setImmediate(() => {
      this.#isWakePending = false;
      try {
        if (!this.#stopped && !this.#handover) this.#tick();
      } catch (error) {
        this.listener.onError(error);
      }
    });
  }

  #tick(): void {
    const engine = this.#engine;
    const givesWay = this.listener.givesWay?.() === true;
    if (engine && (givesWay || this.#lock.isWantedByNewer()))
      return this.#handOver(this.#stepDown());
    if (givesWay) this.#lock.leave();
    else if (!engine && this.#lock.take()) return this.#handOver(this.#stepUp());
    engine?.tick();
    for (const companion of engine ? this.companions : []) this.#tickCompanion(companion);
    const mayStayUp = engine !== undefined && usableSettings(this.context)?.keepAwake === true;
    this.#keepAwake.set(mayStayUp && workIsDueWithin(this.context, AWAKE_HORIZON_MS));
    this.listener.onTick(engine !== undefined);
  }

  /** A companion's error must not keep the listener from being called. */
  #tickCompanion(companion: Companion): void {
    try {
      companion.afterTick();
    } catch (error) {
      this.listener.onError(error);
    }
  }

  #handOver(change: Promise<void>): void {
    this.#handover = change
      .then(() => this.#wake())
      .catch((error: unknown) => {
        this.#lock.leave();
        this.listener.onError(error);
      })
      .finally(() => (this.#handover = undefined));
  }

  async #stepUp(): Promise<void> {
    await this.#waitForStrayGit();
    this.#engine = new Engine(this.context, {
      onProgress: () => this.#wake(),
      onError: (error) => this.listener.onError(error),
    });
  }

  async #stepDown(): Promise<void> {
    await this.#engine?.stop();
    await Promise.all(this.companions.map((companion) => companion.stop()));
    this.#engine = undefined;
    this.#keepAwake.set(false);
    this.#lock.leave();
    raiseSignal(this.context.home.signals);
  }

  /** A killed engine's git lives on. It may still be filling a worktree or moving trunk. */
  async #waitForStrayGit(): Promise<void> {
    const deadline = performance.now() + STRAY_GIT_TIMEOUT_MS;
    while (!this.#stopped && performance.now() < deadline) {
      const marked = await markedProcesses(ENGINE_MARK, this.context.home.root);
      if (!marked.some(({ name }) => name === "git")) return;
      await sleep(25);
    }
  }
}
