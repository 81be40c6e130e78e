// Sorts facts by what has already been decided about them.
import type { Ballot } from "../../core/decisions/ballot";
import { type Fact, isAllowed, keyOf } from "../../core/decisions/facts";
import { union } from "../../core/decisions/roll-up";
import type { Task } from "../../core/tasks/task";
import type { Store } from "../../store/store";

/** False where what went ahead was the architect's advice, in place of what the builder had made. */
export function wasAsBuilt({ options }: Ballot): boolean {
  return options.some(({ effect }) => effect === "allow");
}

/** The new folders that can still be vetoed, or were vetoed and have not been allowed since. */
export function unsettledFolders(
  store: Store,
  projectId: number,
): { fact: Fact; ballot: Ballot }[] {
  return store.ballots.onNewFolders(projectId).flatMap((ballot) =>
    ballot.facts.flatMap((fact) => {
      if (fact.folder === undefined) return [];
      const ruling = store.rulings.on(projectId, fact);
      const isUnsettled =
        ballot.state === "open"
          ? ruling?.ballotId === ballot.id
          : wasAsBuilt(ballot) && !ruling?.isAllowed;
      return isUnsettled ? { fact, ballot } : [];
    }),
  );
}

/** A folder that was vetoed does not go ahead a second time: it waits for a vote. */
function afterAnyVeto(store: Store, projectId: number, fact: Fact): Fact {
  if (fact.kind !== "package") return fact;
  const vetoed = unsettledFolders(store, projectId).findLast(
    (one) => one.ballot.state === "vetoed" && keyOf(one.fact) === keyOf(fact),
  );
  if (!vetoed) return fact;
  return {
    ...fact,
    floor: "red",
    text: `${fact.text} You vetoed it in ballot ${vetoed.ballot.id}.`,
  };
}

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
