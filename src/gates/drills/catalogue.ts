import type { GateName } from "../catalogue";
import { changedDrills, checksDrills, conflictMarkersDrills } from "./basics";
import { boundariesDrills } from "./boundaries";
import type { Drills } from "./drill";
import { buildLeaksDrills, leaksDrills } from "./leaks";
import { reviewDrills } from "./review";
import { weakenedTestsDrills } from "./weakened-tests";

/** A gate that is missing here does not compile. */
export const drills: Record<GateName, Drills> = {
  changed: changedDrills,
  "conflict-markers": conflictMarkersDrills,
  leaks: leaksDrills,
  "weakened-tests": weakenedTestsDrills,
  boundaries: boundariesDrills,
  checks: checksDrills,
  "build-leaks": buildLeaksDrills,
  review: reviewDrills,
};
