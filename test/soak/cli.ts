import assert from "node:assert/strict";
import type { TestMachine } from "../support/machine";
import type { Project } from "./projects";

/** Runs the built CLI in a project, and returns what it printed. It must succeed. */
export async function millwright(machine: TestMachine, { repo }: Project, ...args: string[]) {
  const { code, stdout, stderr } = await machine.cli(repo.path, args);
  assert.equal(code, 0, `"millwright ${args.join(" ")}" failed. ${stderr}`);
  return stdout;
}
