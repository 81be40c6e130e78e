// Sorts facts by what has already been decided about them.
import { type Fact, isAllowed } from "../../core/facts";
import { union } from "../../core/roll-up";
import type { Task } from "../../core/task";
import type { Line } from "../line";

export type Standing = {
  open: Fact[];
  refused: Fact[];
  /** Allowed by a ballot, with its id. Those that the task's own permissions cover are left out. */
  ruled: { fact: Fact; ballotId: number }[];
};

/** A permission in the task outranks an earlier refusal. */
export function standingOf(line: Line, task: Task, allow: string[], facts: Fact[]): Standing {
  const standing: Standing = { open: [], refused: [], ruled: [] };
  for (const fact of union(facts).filter(({ kind, name }) => !isAllowed(allow, kind, name))) {
    const ruling = line.store.rulings.on(task.projectId, fact);
    if (!ruling) standing.open.push(fact);
    else if (ruling.isAllowed) standing.ruled.push({ fact, ballotId: ruling.ballotId });
    else standing.refused.push(fact);
  }
  return standing;
}
