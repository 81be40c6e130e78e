// The decision ledger, as a model reads it.
import { type Ballot, outcomeWords } from "../../core/decisions/ballot";
import { bullets, section } from "../../core/markdown";
import type { Store } from "../../store/store";

const MAX_PRECEDENTS = 40;

export function ledgerLine(ballot: Ballot): string {
  const outcome = ballot.state === "logged" ? "" : ` ${outcomeWords(ballot)}`;
  return `Ballot ${ballot.id} (${ballot.colour}): ${ballot.question}${outcome}`;
}

export function precedents(store: Store, projectId: number): string {
  const settled = store.ballots.latestSettled(projectId, MAX_PRECEDENTS);
  return section("Earlier decisions in this project", bullets(settled.map(ledgerLine)));
}
