import { pauseAfter } from "../core/chat/batching";
import type { Obstacle } from "../core/refusal";
import type { HomeContext } from "../engine/state/context";
import { obstacleOf, TelegramError } from "./client";

/** How long to wait before the next step: milliseconds, or until the engine's next tick. */
export type Pause = number | "untilWoken";

/** Takes one step at a time, and backs off while steps fail. */
export class Loop {
  obstacle: Obstacle | undefined;
  #step: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #pause = { fromMs: 0, untilMs: 0 };

  constructor(
    private readonly context: HomeContext,
    private readonly signal: AbortSignal,
    private readonly step: () => Promise<Pause>,
  ) {}

  wake(): void {
    if (this.#step || this.signal.aborted) return;
    clearTimeout(this.#timer);
    const [nowMs, { fromMs, untilMs }] = [this.context.now(), this.#pause];
    // A clock that is set back must not stretch the pause.
    if (nowMs >= fromMs && nowMs < untilMs) {
      this.#timer = setTimeout(() => this.wake(), untilMs - nowMs).unref();
      return;
    }
    this.#step = this.#take().then((pause) => {
      this.#step = undefined;
      if (pause === "untilWoken") return;
      this.#pause = { fromMs: this.context.now(), untilMs: this.context.now() + pause };
      this.wake();
    });
  }

  /** Call it once the signal is aborted. */
  async ended(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#step;
  }

  async #take(): Promise<Pause> {
    try {
      const pause = await this.step();
      [this.obstacle, this.#failures] = [undefined, 0];
      return pause;
    } catch (error) {
      if (error instanceof TelegramError && error.retryAfterMs) return error.retryAfterMs;
      this.obstacle = obstacleOf(error);
      return pauseAfter(++this.#failures);
    }
  }
}
