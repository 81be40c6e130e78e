import type { Batch } from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import type { ProjectContext } from "../state/project-context";
import type { Halt } from "../state/step";
import { proposeBatch, returnToForge } from "../work/landing-rules";
import { isolateError } from "./isolate";
import { land } from "./land";
import { clearCheckout } from "./operator-checkout";

/** What differs between moving the local trunk and landing through a pull request. */
export type LandingMethod = {
  maxPerBatch: number;
  /** True if the task has left the merge queue without being stacked. */
  takeAsIs(context: ProjectContext, task: Task): boolean;
  /** Before checks are paid for. It parks the tasks that could not land. */
  mayLand(context: ProjectContext, batch: Batch): Promise<boolean>;
  land(context: ProjectContext, batch: Batch): Promise<Halt>;
};

const methods: Record<ProjectContext["config"]["land"]["via"], LandingMethod> = {
  local: {
    // Bisecting a full batch takes five runs.
    maxPerBatch: 32,
    takeAsIs: () => false,
    mayLand: async (context, batch) => (await clearCheckout(context, batch)) !== undefined,
    land,
  },
  "pull-request": {
    maxPerBatch: 1,
    takeAsIs: returnToForge,
    mayLand: async () => true,
    land: proposeBatch,
  },
};

/** An error while landing is traced to one task of the batch, so it blocks no other. */
export function landingMethodOf({ config }: Pick<ProjectContext, "config">): LandingMethod {
  const method = methods[config.land.via];
  return {
    ...method,
    land: (context, batch) =>
      method
        .land(context, batch)
        .catch((error: unknown) => isolateError(context, batch.entries, error)),
  };
}
