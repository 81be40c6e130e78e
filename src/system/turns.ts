/** Runs the work for each key one piece after another, in this process. */
export class Turns {
  readonly #latest = new Map<string, Promise<unknown>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.#latest.get(key) ?? Promise.resolve()).then(work, work);
    this.#latest.set(key, turn);
    return turn;
  }
}
