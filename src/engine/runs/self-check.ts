// What lets a builder check its own work against the boundaries, from inside its sandbox.
import * as z from "zod";
import { gateRulesShape } from "../../config/gate-rules";
import type { Task } from "../../core/tasks/task";
import type { Role } from "../../core/workflows/workflow";
import { SELF_CHECK_VARIABLE, selfCheckCommand } from "../../sessions/self-check-command";
import type { ProjectContext } from "../state/project-context";

/** Holds the terms in a builder's session, which can read neither the store nor the config. */
export const TERMS_VARIABLE = "MILLWRIGHT_BOUNDARY_TERMS";

export const termsSchema = z.object({
  boundaries: gateRulesShape.boundaries,
  tests: gateRulesShape.tests,
  allow: z.array(z.string()).default([]),
});

export type Terms = z.infer<typeof termsSchema>;

export function selfCheckEnvironment(
  context: ProjectContext,
  task: Task,
  role: Role,
): Record<string, string> {
  if (role.access !== "edit") return {};
  const { boundaries, tests } = context.config;
  const { allow } = context.store.tasks.contract(task.id);
  return {
    [SELF_CHECK_VARIABLE]: selfCheckCommand(context.home, context.installation),
    [TERMS_VARIABLE]: JSON.stringify({ boundaries, tests, allow } satisfies Terms),
  };
}
