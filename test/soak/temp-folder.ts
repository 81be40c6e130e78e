// A temporary folder for one test machine, and what is left in it.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { TestMachine } from "../support/machine";

const tempOf = (machine: TestMachine) => join(machine.root, "tmp");

/** With a folder of its own, all that is found there is the engine's doing. */
export function giveTempFolder(machine: TestMachine) {
  mkdirSync(tempOf(machine));
  machine.env.TMPDIR = tempOf(machine);
}

/** The folder that holds the sessions' temporary folders stays, and only its entries count. */
export function tempEntries(machine: TestMachine) {
  const parent = `mw-${process.getuid?.()}`;
  const sessions = join(tempOf(machine), parent);
  return [
    ...readdirSync(tempOf(machine)).filter((name) => name !== parent),
    ...(existsSync(sessions) ? readdirSync(sessions).map((name) => join(parent, name)) : []),
  ];
}
