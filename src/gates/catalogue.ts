import type { Rules } from "../core/verdicts/rules";
import { autoRun } from "./auto-run/gate";
import { boundaries } from "./boundaries/gate";
import { browser } from "./browser/gate";
import { lenses } from "./browser/lenses";
import { qaFlows } from "./browser/qa";
import { changed } from "./changed";
import { checks, generators, softChecks } from "./commands";
import { conceptSweep } from "./concept-sweep/gate";
import { conflictMarkers } from "./conflict-markers";
import { criteria, criteriaCommands } from "./criteria";
import type { Gate } from "./gate";
import { buildLeaks, leaks } from "./leaks/gates";
import { secrets } from "./leaks/known";
import { proof } from "./proof/gate";
import { protectedPaths } from "./protected-paths";
import { regressionTest } from "./proof/regression-test";
import { report } from "./report";
import { judge, jury, review } from "./review/gates";
import { weakenedTests } from "./weakened-tests/gate";

/** Cheapest first. A phase's gates run in this order, however its file lists them. */
const gates = [
  changed,
  secrets,
  conflictMarkers,
  report,
  protectedPaths,
  criteria,
  leaks,
  autoRun,
  weakenedTests,
  boundaries,
  conceptSweep,
  // The gates above only read the change. Those below run commands.
  checks,
  criteriaCommands,
  regressionTest,
  proof,
  generators,
  buildLeaks,
  softChecks,
  browser,
  // Those below pay a model.
  judge,
  jury,
  qaFlows,
  lenses,
  review,
] as const;

export type GateName = (typeof gates)[number]["name"];

export const gateNames = gates.map(({ name }) => name);

/** With `rules`, only those that exist under them. */
export function gatesNamed(names: readonly string[], rules?: Rules): Gate<GateName>[] {
  const named: Gate<GateName>[] = gates.filter(({ name }) => names.includes(name));
  return named.filter(({ existsUnder }) => !rules || !existsUnder || existsUnder(rules));
}
