import type { Drills } from "../drill";
import { folderDrills } from "./folders";
import { goDrills } from "./go";
import { nodeDrills } from "./node";
import { pythonDrills } from "./python";
import { rustDrills } from "./rust";
import { INFERRED } from "./sample";
import { schemaDrills } from "./schemas";

/** The project's own folders and public modules would mean nothing in these small trees. */
export const boundariesDrills: Drills = () =>
  [folderDrills, schemaDrills, nodeDrills, pythonDrills, goDrills, rustDrills]
    .flat()
    .map((drill) => ({
      ...drill,
      rules: { boundaries: INFERRED, tests: { paths: [] }, ...drill.rules },
    }));
