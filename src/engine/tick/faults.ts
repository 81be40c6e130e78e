// Reports an error in one part of a tick once, and lets the other parts go on.
import { messageOf, obstacleText, Refusal, unlessBroken } from "../../core/refusal";
import type { Store } from "../../store/store";
import { saysDiskIsFull } from "../../system/disk";

/** Undefined if `work` throws. `name` is the part of the tick, such as "task 3". */
export type Attempt = <T>(name: string, work: () => T) => T | undefined;

export class Faults {
  /** The last message of each part that is failing. */
  readonly #said = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly onError: (error: unknown) => void,
  ) {}

  readonly attempt: Attempt = (name, work) => {
    try {
      const result = work();
      this.clear(name);
      return result;
    } catch (error) {
      this.report(name, error);
      return undefined;
    }
  };

  clear(name: string): void {
    this.#said.delete(name);
  }

  report(name: string, error: unknown): void {
    const text = error instanceof Refusal ? obstacleText(error) : messageOf(error);
    if (this.#said.get(name) === text) return;
    this.#said.set(name, text);
    if (saysDiskIsFull(text))
      this.onError(new Error(`The disk is full. Work goes on once there is room. ${text}`));
    else if (error instanceof Refusal && this.#canUseStore())
      this.onError(new Error(`${name}: ${text}`, { cause: error }));
    else this.onError(error);
  }

  /** A refusal stops `millwright run`, which is right only if it concerns every project. */
  #canUseStore(): boolean {
    return unlessBroken(() => this.store.transaction(() => true)) === true;
  }
}
