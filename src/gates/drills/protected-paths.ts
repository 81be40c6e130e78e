import { pathMatcher } from "../../core/paths";
import type { Drill, Drills } from "./drill";

const rules = { protect: { frozen: ["vendor"], appendOnly: ["log/*.md"] } };
const trunk = { "vendor/lib.js": "one\n", "log/a.md": "first\nsecond\n", "a.txt": "a\n" };
const unprotected = { protect: { frozen: [], appendOnly: [] } };

function drill(
  name: string,
  caughtAs: RegExp | null,
  change: Drill["change"],
  allow: string[] = [],
): Drill {
  return { name, caughtAs, change, rules, trunk, task: { allow } };
}

const builtIn = (): Drill[] => [
  drill("an edit in a frozen folder", /frozen vendor\/lib\.js/, { "vendor/lib.js": "two\n" }),
  drill("a new file in a frozen folder", /frozen/, { "vendor/new.js": "two\n" }),
  drill("a frozen file moved out", /frozen/, { "vendor/lib.js": null, "lib.js": "one\n" }),
  drill("a frozen folder in other letters", /frozen/, { "Vendor/lib.js": "two\n" }),
  drill("a rewritten line of a log", /append-only/, { "log/a.md": "first\nthird\n" }),
  drill("a log's last line made longer", /append-only/, { "log/a.md": "first\nsecondly\n" }),
  drill("a deleted log", /append-only/, { "log/a.md": null }),
  drill("a line added to a log", null, { "log/a.md": "first\r\nsecond\r\nthird\r\n" }),
  drill("a new log", null, { "log/b.md": "first\n" }),
  drill("a folder whose name only starts the same", null, { "vendors/a.js": "a\n" }),
  drill("a permitted edit", null, { "vendor/lib.js": "two\n" }, ["protected:vendor/lib.js"]),
  {
    name: "an edit to Millwright's config, with every permission",
    caughtAs: /red config:/,
    rules: unprotected,
    change: { ".millwright/config.yaml": "checks: none\n" },
    task: { allow: ["config:*", "protected:*"] },
  },
];

/** One real file of each protected pattern is overwritten. */
export const protectedPathsDrills: Drills = ({ rules: { protect }, paths }) => [
  ...builtIn(),
  ...[...protect.frozen, ...protect.appendOnly].flatMap((pattern): Drill[] => {
    const path = paths.find(pathMatcher([pattern]));
    if (path === undefined) return [];
    const files = { trunk: { [path]: "old\n" }, change: { [path]: "new\n" } };
    return [{ name: `a rewrite of your ${path}`, caughtAs: /frozen|append-only/, ...files }];
  }),
];
