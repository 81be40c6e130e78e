import { changed } from "./changed";
import { checks } from "./checks";
import { conflictMarkers } from "./conflict-markers";
import type { Gate } from "./gate";
import { review } from "./review";

/** Cheapest first. A phase's gates run in this order, however its file lists them. */
const gates: readonly Gate[] = [changed, conflictMarkers, checks, review];

export const gateNames = gates.map(({ name }) => name);

export function gatesNamed(names: readonly string[]): Gate[] {
  return gates.filter(({ name }) => names.includes(name));
}
