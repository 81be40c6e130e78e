// New folders that have gone ahead on a yellow ballot, and are not settled yet.
import type { Ballot } from "../../core/decisions/ballot";
import { type Fact, keyOf } from "../../core/decisions/facts";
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
export function afterAnyVeto(store: Store, projectId: number, fact: Fact): Fact {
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
