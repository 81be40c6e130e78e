// What the inspector can be asked. Each job reads the trees before and after a change.
import { newNames } from "../../code/new-names";
import { inspectBoundaries } from "../boundaries/inspect";
import { planProof } from "../proof/plan";
import { compareTests } from "../weakened-tests/compare-tests";

export const jobs = {
  boundaries: inspectBoundaries,
  tests: compareTests,
  proof: planProof,
  names: newNames,
};
