// Detects the second click of a double click, which the editor does not report as one.

/** Longer than the half second that systems allow a double click, and shorter than reading a row. */
const DOUBLE_CLICK_MS = 750;

export class Clicks {
  #last: { target: unknown; button: string; atMs: number } | undefined;

  /** Counts the click. A repeat starts the wait again, so a burst of any length acts once. */
  isRepeat(target: unknown, button: string, nowMs: number): boolean {
    const isSame = this.#last?.target === target && this.#last?.button === button;
    const isRepeat = isSame && this.stillForMs(nowMs) > 0;
    this.#last = { target, button, atMs: nowMs };
    return isRepeat;
  }

  /** How much longer the rows must stay in place after the last click. */
  stillForMs(nowMs: number): number {
    return this.#last ? Math.max(0, this.#last.atMs + DOUBLE_CLICK_MS - nowMs) : 0;
  }
}
