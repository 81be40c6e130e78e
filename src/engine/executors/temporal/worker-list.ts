// The list of workers. Temporal's last answer is cached in a file, for views and waits.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ExecutorSettings } from "../../../config/executor";
import type { Settings } from "../../../config/settings";
import { type WorkerList, workerListSchema } from "../../../sessions/executors/temporal/fleet";
import type { RemoteExecutor } from "../../../sessions/executors/temporal/remote-executor";
import { readJson } from "../../../sessions/read-json";
import { writeAtomically } from "../../../system/atomic-write";
import { raiseSignal } from "../../../system/signal";
import type { HomeContext } from "../../state/context";

export type WorkerLink = { executor: RemoteExecutor; settings: ExecutorSettings };

/** Undefined where every session runs here: with no `executor` setting, and in a drill. */
export function workerLinkOf(
  { executor }: Pick<HomeContext, "executor">,
  settings: Settings | undefined,
): WorkerLink | undefined {
  if (!settings?.executor || !executor.workers) return undefined;
  return { executor: executor.workers, settings: settings.executor };
}

/** It is written only when the list changes, which wakes the tasks that wait for a worker. */
export function workerListFile({ home }: Pick<HomeContext, "home">): string {
  return join(home.state, "workers.json");
}

export function lastWorkers(context: Pick<HomeContext, "home">): WorkerList | undefined {
  return readJson(workerListFile(context), workerListSchema);
}

export function askWorkerList({ executor, settings }: WorkerLink): Promise<WorkerList> {
  return executor.fleet(settings).workerList();
}

/** Only for the engine: another process may lack Temporal's key, and would cache that error. */
export async function refreshWorkerList(
  context: Pick<HomeContext, "home">,
  link: WorkerLink,
): Promise<WorkerList> {
  const workers = await askWorkerList(link);
  const file = workerListFile(context);
  const text = JSON.stringify(workers);
  if (existsSync(file) && readFileSync(file, "utf8") === text) return workers;
  writeAtomically(file, text);
  raiseSignal(context.home.signals);
  return workers;
}
