// What has become of a landed task. A revert can be reverted in its turn, which brings the change back.
import type { Task } from "./task";

/** Only `landed` is a success. A `revert` takes a change back or brings it back, and is none itself. */
export const fates = ["landed", "reverting", "reverted", "revert"] as const;
export type Fate = (typeof fates)[number];

export type Link = Pick<Task, "id" | "undoes" | "state">;

/** Finds a revert by its own id, and by that of the task which it undoes. */
export type Reverts = {
  find(id: number): Link | undefined;
  revertOf(id: number): Link | undefined;
};

export type Standing = {
  fate: Fate;
  /** The revert that keeps it off trunk, or is on its way to. */
  undoneBy: number | null;
  /** For a revert, one of these is the change that it is about. */
  takesBack: number | null;
  bringsBack: number | null;
};

export function revertsAmong(reverts: readonly Link[]): Reverts {
  const byId = new Map(reverts.map((revert) => [revert.id, revert]));
  const byUndone = new Map(reverts.map((revert) => [revert.undoes, revert]));
  return { find: (id) => byId.get(id), revertOf: (id) => byUndone.get(id) };
}

/** The task whose commit last put this task's work on trunk: itself, or the revert of its revert. */
export function carrierOf(id: number, reverts: Reverts): number {
  const revert = reverts.revertOf(id);
  const second = revert && reverts.revertOf(revert.id);
  return second?.state === "done" ? carrierOf(second.id, reverts) : id;
}

/** The revert that keeps the task's work off trunk, or is on its way to. */
export function undoingOf(id: number, reverts: Reverts): Link | undefined {
  const revert = reverts.revertOf(carrierOf(id, reverts));
  return revert?.state === "cancelled" ? undefined : revert;
}

function subjectOf(undoes: number, reverts: Reverts): Pick<Standing, "takesBack" | "bringsBack"> {
  const earlier = reverts.find(undoes)?.undoes ?? null;
  if (earlier === null) return { takesBack: undoes, bringsBack: null };
  const { takesBack, bringsBack } = subjectOf(earlier, reverts);
  return { takesBack: bringsBack, bringsBack: takesBack };
}

export function standingOf({ id, undoes }: Omit<Link, "state">, reverts: Reverts): Standing {
  const undoing = undoingOf(id, reverts);
  const undoneBy = undoing?.id ?? null;
  if (undoes !== null) return { fate: "revert", undoneBy, ...subjectOf(undoes, reverts) };
  const whenUndone = undoing?.state === "done" ? "reverted" : "reverting";
  return { fate: undoing ? whenUndone : "landed", undoneBy, takesBack: null, bringsBack: null };
}
