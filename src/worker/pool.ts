// A worker's worktrees. A new process starts with none, so nothing about them need be stored.
import { join } from "node:path";
import type { Place } from "../git/worktree";
import type { Order } from "../sessions/executors/temporal/protocol";

export type Bench = {
  path: string;
  /** Undefined until it is fully created. */
  place: Place | undefined;
  setupStamp: string | undefined;
  /** What the set-up command left there. It survives cleaning and is never sent back. */
  kept: string[];
};

/** The number of slots bounds its size. Agents and checks never share a worktree. */
export class Pool {
  readonly #free = new Map<string, Bench[]>();
  #made = 0;

  constructor(private readonly folder: string) {}

  async using<T>({ project, job, parcel }: Order, work: (bench: Bench) => Promise<T>): Promise<T> {
    const name = join(project, job.kind === "agent" ? "agents" : "checks");
    const free = this.#free.get(name) ?? [];
    this.#free.set(name, free);
    const isSetUp = ({ setupStamp }: Bench): boolean => setupStamp === parcel.setup?.stamp;
    const [bench = this.#add(name)] = free.splice(Math.max(0, free.findIndex(isSetUp)), 1);
    try {
      return await work(bench);
    } catch (error) {
      // It may be in any state, so it is made again from nothing.
      bench.place = undefined;
      throw error;
    } finally {
      free.push(bench);
    }
  }

  #add(name: string): Bench {
    const path = join(this.folder, `${name}-${++this.#made}`);
    return { path, place: undefined, setupStamp: undefined, kept: [] };
  }
}
