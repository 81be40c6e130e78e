import type { Drill, Drills } from "../drill";
import { goDrills } from "./go";
import { nodeDrills } from "./node";
import { pythonDrills } from "./python";
import { rustDrills } from "./rust";
import { INFERRED } from "./sample";
import { schemaDrills } from "./schemas";

const trunk = { "src/a.txt": "a\n" };

const folderDrills: Drill[] = [
  {
    name: "a new top-level folder",
    caughtAs: /^red package:services /,
    trunk,
    change: { "services/mail/a.txt": "a\n" },
  },
  {
    name: "a first folder of docs",
    caughtAs: /^yellow package:docs /,
    trunk,
    change: { "docs/a.md": "a\n" },
  },
  {
    name: "a new subfolder of a source root",
    caughtAs: null,
    trunk,
    change: { "src/mail/a.txt": "a\n" },
  },
  {
    name: "a new folder that the task permits",
    caughtAs: null,
    trunk,
    change: { "services/a.txt": "a\n" },
    task: { allow: ["package:services"] },
  },
  {
    name: "a file outside the declared folders",
    caughtAs: /^red package:src\/mail /,
    rules: { boundaries: { ...INFERRED, folders: ["src/cart"] } },
    trunk,
    change: { "src/mail/deep/a.txt": "a\n" },
  },
  {
    name: "a file beside a folder that a pattern declares",
    caughtAs: /^red package:apps\/web\/lib /,
    rules: { boundaries: { ...INFERRED, folders: ["apps/*/src"] } },
    trunk,
    change: { "apps/web/lib/a.txt": "a\n" },
  },
  {
    name: "the first file of a declared folder, and a README",
    caughtAs: null,
    rules: { boundaries: { ...INFERRED, folders: ["src", "tools"] } },
    trunk,
    change: { "tools/a.txt": "a\n", "README.md": "a\n" },
  },
];

/** The project's own folders and public modules would mean nothing in these small trees. */
export const boundariesDrills: Drills = () =>
  [folderDrills, schemaDrills, nodeDrills, pythonDrills, goDrills, rustDrills]
    .flat()
    .map((drill) => ({
      ...drill,
      rules: { boundaries: INFERRED, tests: { paths: [] }, ...drill.rules },
    }));
