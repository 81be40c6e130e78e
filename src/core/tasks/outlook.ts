// Which open tasks go on by themselves, and which stand behind one that does not.
import type { Dependency } from "./dispatch";
import type { Task } from "./task";
import { needsOperator } from "./wait";

/** A task that is `heldUp` waits, at any remove, for one that is `stopped` until the operator acts. */
export type Outlook = "underWay" | "stopped" | "heldUp";

/** `open` must hold all of a project's open tasks, since a task may wait for one of another stream. */
export function outlooksOf(
  open: readonly Task[],
  dependenciesOf: (id: number) => readonly Dependency[],
): Map<number, Outlook> {
  const outlooks = new Map<number, Outlook>(open.map(({ id }) => [id, "underWay"]));
  const followers = new Map<number, number[]>(open.map(({ id }) => [id, []]));
  const standing = new Set<number>();
  for (const { id, wait, progress } of open) {
    const dependencies = dependenciesOf(id);
    const items = wait?.wake.by === "items" ? progress.itemTasks : [];
    for (const earlier of [...dependencies.map((one) => one.id), ...items])
      followers.get(earlier)?.push(id);
    const isOrphaned = dependencies.some(({ state }) => state === "cancelled");
    if (!wait || !(needsOperator(wait) || isOrphaned)) continue;
    outlooks.set(id, "stopped");
    standing.add(id);
  }
  // The loop also visits what it adds.
  for (const id of standing) {
    for (const follower of followers.get(id) ?? []) {
      if (!standing.has(follower)) outlooks.set(follower, "heldUp");
      standing.add(follower);
    }
  }
  return outlooks;
}
