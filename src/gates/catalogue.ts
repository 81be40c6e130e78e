import { boundaries } from "./boundaries";
import { changed } from "./changed";
import { checks } from "./checks";
import { conflictMarkers } from "./conflict-markers";
import type { Gate } from "./gate";
import { buildLeaks } from "./leaks/build";
import { leaks } from "./leaks/change";
import { review } from "./review";
import { weakenedTests } from "./weakened-tests/gate";

/** Cheapest first. A phase's gates run in this order, however its file lists them. */
const gates = [
  changed,
  conflictMarkers,
  leaks,
  weakenedTests,
  boundaries,
  // The gates above only read the change. Those below run commands.
  checks,
  buildLeaks,
  // Those below pay a model.
  review,
] as const;

export type GateName = (typeof gates)[number]["name"];

export const gateNames = gates.map(({ name }) => name);

export function gatesNamed(names: readonly string[]): Gate<GateName>[] {
  return gates.filter(({ name }) => names.includes(name));
}
