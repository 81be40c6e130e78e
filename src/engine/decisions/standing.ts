// Sorts facts by what has already been decided about them.
import { type Fact, isAllowed, keyOf } from "../../core/decisions/facts";
import { union } from "../../core/decisions/roll-up";
import type { Task } from "../../core/tasks/task";
import type { Store } from "../../store/store";
import { afterAnyVeto } from "./folders";

export type Standing = {
  open: Fact[];
  refused: Fact[];
  /** Allowed by a ballot, with its id. Those that the task's own permissions cover are left out. */
  ruled: { fact: Fact; ballotId: number }[];
};

/** The facts that an instruction has settled. That holds for this task only. */
function settledFor(store: Store, task: Task): Set<string> {
  const instructed = store.ballots.ofTask(task.id).filter(({ state, colour, options }) => {
    const stands =
      state === "answered" || state === "final" || (state === "open" && colour === "yellow");
    return stands && options[0]?.effect === "instruct";
  });
  return new Set(instructed.flatMap(({ facts }) => facts.map(keyOf)));
}

/** A permission in the task outranks an earlier refusal. */
export function standingOf(store: Store, task: Task, allow: string[], facts: Fact[]): Standing {
  const standing: Standing = { open: [], refused: [], ruled: [] };
  const settled = facts.length > 0 ? settledFor(store, task) : new Set<string>();
  for (const fact of union(facts)) {
    if (isAllowed(allow, fact.kind, fact.name) || settled.has(keyOf(fact))) continue;
    const ruling = store.rulings.on(task.projectId, fact);
    if (!ruling) standing.open.push(afterAnyVeto(store, task.projectId, fact));
    else if (ruling.isAllowed) standing.ruled.push({ fact, ballotId: ruling.ballotId });
    else standing.refused.push(fact);
  }
  return standing;
}
