import type { Drills } from "./drill";

const change = { "sum.cjs": "exports.sum = (a, b) => a + b;\n" };

export const reviewDrills: Drills = () => [
  {
    name: "a reviewer that crashes",
    caughtAs: /did not finish/,
    change,
    sessions: [{ kind: "failed", because: "It exited with code 1.", tail: "APPROVED" }],
  },
  {
    name: "a plain approval",
    caughtAs: null,
    change,
    sessions: [{ kind: "finished", output: { verdict: "APPROVED", findings: [] } }],
  },
];
