import type { GateName } from "../catalogue";
import { autoRunDrills } from "./auto-run";
import { changedDrills, conflictMarkersDrills } from "./basics";
import { boundariesDrills } from "./boundaries/all";
import { browserDrills, lensesDrills, qaFlowsDrills } from "./browser";
import {
  checksDrills,
  criteriaCommandsDrills,
  criteriaDrills,
  generatorsDrills,
  regressionTestDrills,
  softChecksDrills,
} from "./commands";
import { conceptSweepDrills } from "./concept-sweep";
import type { Drills } from "./drill";
import { buildLeaksDrills, leaksDrills } from "./leaks";
import { secretsDrills } from "./known-secrets";
import { proofDrills } from "./proof";
import { protectedPathsDrills } from "./protected-paths";
import { judgeDrills, juryDrills, reportDrills, reviewDrills } from "./review";
import { weakenedTestsDrills } from "./weakened-tests";

/** A gate that is missing here does not compile. */
export const drills: Record<GateName, Drills> = {
  changed: changedDrills,
  "conflict-markers": conflictMarkersDrills,
  secrets: secretsDrills,
  leaks: leaksDrills,
  "auto-run": autoRunDrills,
  "weakened-tests": weakenedTestsDrills,
  boundaries: boundariesDrills,
  "concept-sweep": conceptSweepDrills,
  checks: checksDrills,
  "build-leaks": buildLeaksDrills,
  report: reportDrills,
  "protected-paths": protectedPathsDrills,
  criteria: criteriaDrills,
  "criteria-commands": criteriaCommandsDrills,
  "regression-test": regressionTestDrills,
  proof: proofDrills,
  generators: generatorsDrills,
  "soft-checks": softChecksDrills,
  browser: browserDrills,
  "qa-flows": qaFlowsDrills,
  lenses: lensesDrills,
  judge: judgeDrills,
  jury: juryDrills,
  review: reviewDrills,
};
