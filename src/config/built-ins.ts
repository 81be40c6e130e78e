// The built-in roles and workflows, as the build has read and checked them. Parsing their files
// would be a third of a command's time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Role, Workflow } from "../core/workflows/workflow";
import { type RolesAndWorkflows, definitionsFrom } from "./roles-and-workflows";

export type BuiltIns = { roles: Role[]; workflows: Workflow[] };

/** Read once, since it belongs with the code that is running, whatever is installed later. */
const known = new Map<string, RolesAndWorkflows>();

export function builtInsFile(dist: string): string {
  return join(dist, "built-ins.json");
}

function readBuiltIns(dist: string): RolesAndWorkflows {
  const { roles, workflows } = JSON.parse(readFileSync(builtInsFile(dist), "utf8")) as BuiltIns;
  // A phase is looked up by name, and "constructor" must not find one.
  for (const { phases } of workflows) Object.setPrototypeOf(phases, null);
  return definitionsFrom(roles, workflows);
}

export function builtInDefinitions(dist: string): RolesAndWorkflows {
  const definitions = known.get(dist) ?? readBuiltIns(dist);
  known.set(dist, definitions);
  return definitions;
}
