// The workers and their load. `WorkersView` is public JSON.
import { readSettings, type Settings } from "../../../config/settings";
import { type Obstacle, Refusal } from "../../../core/refusal";
import { plural } from "../../../core/text";
import { Exchange } from "../../../git/exchange";
import { obstacleIn, type WorkerList } from "../../../sessions/executors/temporal/fleet";
import type { Project } from "../../../store/projects";
import {
  nameOnWorkers,
  refuseProjectRemote,
  unsendableFeature,
} from "../../executors/temporal/send-files";
import { askWorkerList, lastWorkers, workerLinkOf } from "../../executors/temporal/worker-list";
import type { HomeContext } from "../../state/context";
import { type ProjectContext, repositoryOf } from "../../state/project-context";

const MAX_LISTED = 20;

export type WorkersView = {
  address: string;
  namespace: string;
  taskQueue: string;
  /** `running` counts this engine's sessions. */
  workers: { name: string; host: string; slots: number; running: number }[];
  /** Sessions that no worker has taken yet. */
  queued: number;
  /** How many tasks the engine runs at once, however many slots there are. */
  concurrency: number;
  /** Why nothing can be sent to a worker, if nothing can. */
  stopped: { reason: string; next: string } | null;
};

/** Undefined without an executor, and until an engine has first asked Temporal. */
export function workersOf(
  context: Pick<HomeContext, "home" | "store">,
  settings: Settings,
  asked?: WorkerList,
): WorkersView | undefined {
  const { executor, concurrency } = settings;
  const workerList = executor && (asked ?? lastWorkers(context));
  if (!executor || !workerList) return undefined;
  const runs = context.store.remoteRuns.open();
  const on = (name: string | null): number => runs.filter(({ worker }) => worker === name).length;
  const obstacle = obstacleIn(workerList, executor);
  const { address, namespace, taskQueue } = executor;
  return {
    address,
    namespace,
    taskQueue,
    workers: workerList.workers.map((worker) => ({ ...worker, running: on(worker.name) })),
    queued: on(null),
    concurrency,
    stopped: obstacle ? { reason: obstacle.because, next: obstacle.next } : null,
  };
}

/** Asks Temporal now, so it needs no engine. Throws a refusal without an executor. */
export async function askWorkers(
  context: Pick<HomeContext, "executor" | "home" | "store">,
): Promise<WorkersView> {
  const settings = readSettings(context.home.settingsFile);
  const target = workerLinkOf(context, settings);
  const view = target && workersOf(context, settings, await askWorkerList(target));
  if (view) return view;
  throw new Refusal(
    "Every session runs on this machine.",
    `To use workers, add "executor" to ${context.home.settingsFile}.`,
  );
}

function totals({ workers }: WorkersView): { slots: number; running: number } {
  const sum = (field: "slots" | "running"): number =>
    workers.reduce((total, worker) => total + worker[field], 0);
  return { slots: sum("slots"), running: sum("running") };
}

/** A few words, for the status bar. */
export function workersText(view: WorkersView): string {
  if (view.stopped) return "no workers";
  const { slots, running } = totals(view);
  return `${plural(view.workers.length, "worker")}, ${running}/${slots} slots busy`;
}

export function workersLines(view: WorkersView): string[] {
  const { taskQueue, address, workers, queued, concurrency, stopped } = view;
  const rows = workers.slice(0, MAX_LISTED).map(({ name, host, slots, running }) => {
    const where = host === name ? "" : ` on ${host}`;
    return `${name}${where}: ${running} of ${plural(slots, "slot")} in use`;
  });
  return [
    `Workers on "${taskQueue}" at ${address}`,
    ...(stopped ? [stopped.reason, stopped.next] : rows),
    workers.length > MAX_LISTED && `and ${workers.length - MAX_LISTED} more`,
    queued > 0 && `Waiting for a free slot: ${plural(queued, "session")}`,
    totals(view).slots > concurrency &&
      `At most ${plural(concurrency, "task")} run at once. Raise "concurrency" to use every slot.`,
  ].filter((text) => text !== false);
}

/** The agents that run on this machine although there are workers, if any do. */
export function agentsKeptHere(
  context: Pick<ProjectContext, "config" | "project" | "settings">,
): string | undefined {
  const { project, config, settings } = context;
  if (unsendableFeature(project)) return "this project's sessions";
  const kept = [
    config.browser?.lenses && "the browser gate's lenses",
    settings.telegram && "tasks with files from Telegram",
  ];
  return kept.filter(Boolean).join(" and ") || undefined;
}

export async function workersAnswer(
  context: HomeContext,
  project?: Project,
): Promise<string | Obstacle> {
  const view = await askWorkers(context);
  if (view.stopped) return { because: view.stopped.reason, next: view.stopped.next };
  const summary = `${workersText(view)}.`;
  const remote = readSettings(context.home.settingsFile).executor?.remote;
  if (!project || remote === undefined) return summary;
  const kept = unsendableFeature(project);
  if (kept) return `${summary} This project's sessions run here, since it has ${kept}.`;
  const repository = repositoryOf(context, project);
  await refuseProjectRemote(repository, remote);
  await new Exchange(repository.git, remote).require();
  return `${summary} Their folder for this project is projects/${nameOnWorkers(project)}.`;
}
