// What lets a builder check its own work against the boundaries, from inside its sandbox.
import type { Task } from "../../core/task";
import type { Role } from "../../core/workflow";
import { SELF_CHECK_VARIABLE, selfCheckCommand } from "../../sessions/self-check-command";
import type { Site } from "../site";
import { type Terms, TERMS_VARIABLE } from "../views/boundaries";

export function selfCheckEnvironment(site: Site, task: Task, role: Role): Record<string, string> {
  if (role.access !== "edit") return {};
  const { boundaries, tests } = site.config;
  const { allow } = site.store.tasks.contract(task.id);
  return {
    [SELF_CHECK_VARIABLE]: selfCheckCommand(site.home, site.installation),
    [TERMS_VARIABLE]: JSON.stringify({ boundaries, tests, allow } satisfies Terms),
  };
}
