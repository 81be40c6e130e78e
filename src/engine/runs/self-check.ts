// What lets a builder check its own work against the boundaries, from inside its sandbox.
import { join } from "node:path";
import { quote } from "shell-quote";
import type { Task } from "../../core/task";
import type { Role } from "../../core/workflow";
import { runtimeFolder } from "../../sessions/runtime";
import type { Site } from "../site";
import { type Terms, TERMS_VARIABLE } from "../views/boundaries";

export function selfCheckEnvironment(site: Site, task: Task, role: Role): Record<string, string> {
  if (role.access !== "edit") return {};
  const { boundaries, tests } = site.config;
  const { allow } = site.store.tasks.contract(task.id);
  const program = join(runtimeFolder(site.home, site.installation), "bin", "self-check.js");
  return {
    // A line for `sh -c`. In an editor, the Node that runs the engine is Electron.
    MILLWRIGHT_BOUNDARIES: `ELECTRON_RUN_AS_NODE=1 ${quote([process.execPath, program])}`,
    [TERMS_VARIABLE]: JSON.stringify({ boundaries, tests, allow } satisfies Terms),
  };
}
