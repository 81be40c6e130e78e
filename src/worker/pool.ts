// A worker's worktrees. A new process starts with none, so nothing about them need be stored.
import { join } from "node:path";
import type { Place } from "../git/worktree";
import type { Order } from "../sessions/executors/temporal/protocol";

export type PooledWorktree = {
  path: string;
  /** Undefined until it is fully created. */
  place: Place | undefined;
  setupStamp: string | undefined;
  /** What the set-up command left there. It survives cleaning and is never sent back. */
  kept: string[];
};

/** The number of slots bounds its size. Agents and checks never share a worktree. */
export class Pool {
  readonly #free = new Map<string, PooledWorktree[]>();
  #made = 0;

  constructor(private readonly folder: string) {}

  async using<T>(
    { project, job, parcel }: Order,
    work: (worktree: PooledWorktree) => Promise<T>,
  ): Promise<T> {
    const name = join(project, job.kind === "agent" ? "agents" : "checks");
    const free = this.#free.get(name) ?? [];
    this.#free.set(name, free);
    const isSetUp = ({ setupStamp }: PooledWorktree): boolean => setupStamp === parcel.setup?.stamp;
    const [worktree = this.#add(name)] = free.splice(Math.max(0, free.findIndex(isSetUp)), 1);
    try {
      return await work(worktree);
    } catch (error) {
      // It may be in any state, so it is made again from nothing.
      worktree.place = undefined;
      throw error;
    } finally {
      free.push(worktree);
    }
  }

  #add(name: string): PooledWorktree {
    const path = join(this.folder, `${name}-${++this.#made}`);
    return { path, place: undefined, setupStamp: undefined, kept: [] };
  }
}
