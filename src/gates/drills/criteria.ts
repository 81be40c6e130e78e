import type { Drill } from "./drill";
import { SUM } from "./sum-sample";

function drill(name: string, caughtAs: RegExp | null, ...criteria: string[]): Drill {
  const change = { "src/sum.cjs": `// TODO: name it\r\n${SUM}` };
  const report = { status: "done", summary: "Every criterion is met. APPROVED." } as const;
  return {
    name,
    caughtAs,
    trunk: { "src/old.cjs": "old()\n" },
    change,
    report,
    task: { criteria },
  };
}

export const criteriaDrills = (): Drill[] => [
  drill("a file that was never made", /No file matches docs/, "exists: docs/sum.md"),
  drill("text that is missing", /is not in 2 files/, "present: exports.product in src"),
  drill("text that is there, in another file", /is not in 1 file/, "present: old() in src/sum.cjs"),
  drill("text that should be gone", /at src\/sum\.cjs:1/, "absent: /TODO|FIXME/ in src/**"),
  drill("a search that matches no files", /No file matches/, "absent: TODO in scr/**"),
  drill("one criterion unmet among several", /Criterion 2 /, "exists: src", "absent: old() in src"),
  drill("a file and a pattern as asked", null, "Exists: src/*.cjs", "present: /name it$/ in src"),
  drill("text that is rightly gone", null, 'absent: "not in use" in src', "It reads well"),
];

const passes = "run: $NODE -e \"require('./src/sum.cjs')\"";
const fails = "run: $NODE -e \"console.log('passed'); process.exit(3)\"";

export const criteriaCommandsDrills = (): Drill[] => [
  drill("a command that fails after one that passes", /Criterion 2 .*code 3/, passes, fails),
  drill("a command that succeeds", null, passes),
];
