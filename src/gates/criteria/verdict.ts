// The verdict shared by the criteria gates that need no model.
import { bullets } from "../../core/markdown";
import type { Notes } from "../../core/verdicts/notes";
import type { Verdict } from "../gate";

export type Result = NonNullable<Notes["criteria"]>[number];

export function verdictOn(texts: string[], criteria: Result[], output = ""): Verdict {
  const unmet = criteria
    .filter(({ met }) => !met)
    .map(({ id, evidence }) => `Criterion ${id} is not met (${texts[id - 1]}). ${evidence}`);
  const [because] = unmet;
  if (because === undefined) {
    const examined = criteria.map(({ id }) => id).join(", ");
    return { kind: "passed", examined: [`criterion ${examined}`], criteria };
  }
  const next = `Meet each criterion, or escalate if one is mistaken.\n\n${bullets(unmet)}\n\n${output}`;
  return { kind: "failed", because, next: next.trim(), criteria };
}
