import type { Batch } from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import { proposeBatch, returnToForge } from "../work/pull-request";
import type { Site } from "../state/project-context";
import type { Halt } from "../state/step";
import { clearWay } from "./operator-checkout";
import { isolateError } from "./isolate";
import { land } from "./land";

/** What differs between moving the local trunk and landing through a pull request. */
export type Way = {
  mostPerBatch: number;
  /** True if it has taken the task off the merge queue as it is. */
  takeAsIs(site: Site, task: Task): boolean;
  /** Before checks are paid for. It parks the tasks that could not land. */
  mayLand(site: Site, batch: Batch): Promise<boolean>;
  land(site: Site, batch: Batch): Promise<Halt>;
};



const ways: Record<Site["config"]["land"]["via"], Way> = {
  local: {
    // Bisecting a full batch takes five runs.
    mostPerBatch: 32,
    takeAsIs: () => false,
    mayLand: async (site, batch) => (await clearWay(site, batch)) !== undefined,
    land,
  },
  "pull-request": {
    mostPerBatch: 1,
    takeAsIs: returnToForge,
    mayLand: async () => true,
    land: proposeBatch,
  },
};

/** What is thrown while a batch lands is put down to one of its tasks, and holds no other. */
export function wayOf({ config }: Site): Way {
  const way = ways[config.land.via];
  return {
    ...way,
    land: (site, batch) =>
      way.land(site, batch).catch((error: unknown) => isolateError(site, batch.entries, error)),
  };
}
