import type { HomeContext, StoreContext } from "./context";

type Entries<T> = Map<number, { key: string; value: T }>;

/** Caches one value for each running task, for its next steps. */
export class TaskCache<T> {
  readonly #byStore = new WeakMap<HomeContext["store"], Entries<T>>();

  /** `key` names all that the value depends on. */
  async get(
    { store }: StoreContext,
    taskId: number,
    key: string,
    make: () => Promise<T>,
  ): Promise<T> {
    const entries: Entries<T> = this.#byStore.get(store) ?? new Map();
    this.#byStore.set(store, entries);
    const known = entries.get(taskId);
    if (known?.key === key) return known.value;
    for (const id of entries.keys())
      if (store.tasks.get(id).state !== "running") entries.delete(id);
    const value = await make();
    entries.set(taskId, { key, value });
    return value;
  }
}
