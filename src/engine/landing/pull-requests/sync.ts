// Syncs a project with its forge. It takes no slot, and starts no session.
import { grouped } from "../../../core/grouping";
import { isAtForge, type PullRequest } from "../../../core/pull-requests/pull-request";
import { messageOf, Refusal, unlessRefused } from "../../../core/refusal";
import { wake } from "../../../core/tasks/moves";
import type { Task, Tip } from "../../../core/tasks/task";
import type { ForgeHoldUp } from "../../../core/tasks/wait";
import { clip } from "../../../core/text";
import type { Project } from "../../../store/projects";
import type { Store } from "../../../store/store";
import { type Connection, fetchTip, fetchTrunk } from "../../forge/connection";
import { holdOn, isOutage, withForge } from "../../forge/holds";
import type { HomeContext, StoreContext } from "../../state/context";
import { openProject, type ProjectContext } from "../../state/project-context";
import { logTaskEvent, moveTask } from "../../state/transitions";
import { pollPull } from "./advance";
import { syncIssues } from "./issues";
import { holdUp, PullPoll } from "./poll";

/** How long a broken config pauses the sync. */
const BROKEN_CONFIG_PAUSE_MS = 30_000;

/** What the polls of one sync share. */
type SyncState = { trunk: Tip; hasFailed: boolean };

/**
 * `open` are the open tasks, whose trunk is kept fresh. A project with no forge is never due. A
 * paused one still closes what is cancelled, and follows what people do.
 */
export function isForgeDue(
  context: StoreContext,
  { id, paused }: Project,
  open: readonly Task[],
): boolean {
  const { forgeWatches, pullRequests, issues } = context.store;
  const watch = forgeWatches.find(id);
  if (!watch) return false;
  if (pullRequests.hasDue(id, context.now())) return true;
  if (paused || watch.lookAtMs > context.now()) return false;
  const isWanted = watch.label !== null || open.some(({ projectId }) => projectId === id);
  return isWanted || issues.toFile(id).length > 0;
}

function atForge(store: Store, projectId: number): Task[] {
  return store.tasks.open().filter((task) => task.projectId === projectId && isAtForge(task));
}

/** Trunk has just been fetched, so one failure may concern one pull request. A second is an outage. */
function holdUpFrom(error: unknown, sync: SyncState): ForgeHoldUp {
  if (isOutage(error)) {
    if (error.what.kind !== "offline" || sync.hasFailed) throw error;
    sync.hasFailed = true;
    return { on: "forge", because: error.because, next: error.next };
  }
  if (error instanceof Refusal) return { on: "operator", because: error.because, next: error.next };
  return { on: "operator", because: clip(messageOf(error), 500), next: "Clear what it names." };
}

async function pollOne(
  context: ProjectContext,
  connection: Connection,
  id: number,
  sync: SyncState,
): Promise<void> {
  const { pullRequests } = context.store;
  const poll = context.store.read(
    () => new PullPoll(context, connection, pullRequests.get(id), sync.trunk),
  );
  const { known, task } = poll;
  const { repository, fork } = connection;
  if (known.repository === null) poll.remember({ repository, fork: fork?.repository });
  if (poll.known.repository === repository && poll.known.fork === fork?.repository) {
    const reason = await pollPull(poll).catch((error: unknown) => holdUpFrom(error, sync));
    if (reason) poll.ifUnchanged(() => holdUp(context, task.id, reason));
  } else {
    pullRequests.end(id);
    logTaskEvent(
      context,
      task,
      `The remote has changed, so ${known.url ?? known.branch} is left as it is.`,
    );
  }
  pullRequests.schedulePoll(known, context.now() + context.config.land.poll);
  sync.trunk = poll.trunk;
}

/** A task keeps its branch, though the config may have come to name another. */
async function pollAll(
  context: ProjectContext,
  connection: Connection,
  due: PullRequest[],
): Promise<void> {
  const byTarget = grouped(
    due,
    ({ taskId }) => context.store.tasks.get(taskId).target ?? context.trunk,
  );
  if (context.config.land.via !== "local" && !byTarget.has(context.trunk))
    await fetchTrunk(context, connection);
  for (const [target, pulls] of byTarget) {
    const other =
      target === context.trunk ? undefined : await fetchTip(context, connection, target);
    // A forge that renames or deletes a branch points its pull requests at another.
    const own =
      (other && unlessRefused(() => openProject(context, context.project.id, target))) || context;
    const trunk = other && own !== context ? other : await fetchTrunk(context, connection);
    const sync = { trunk, hasFailed: false };
    for (const { id } of pulls) await pollOne(own, connection, id, sync);
  }
}

async function syncAll(
  context: ProjectContext,
  connection: Connection,
  due: PullRequest[],
): Promise<void> {
  const { store, project } = context;
  await pollAll(context, connection, due);
  // These only waited for the forge to answer.
  for (const task of atForge(store, project.id)) {
    if (task.progress.stage === "work" || !store.pullRequests.liveOf(task.id))
      moveTask(context, task, wake);
  }
  if (!project.paused && (store.forgeWatches.find(project.id)?.lookAtMs ?? 0) <= context.now())
    await syncIssues(context, connection);
}

function scheduleNextSync(
  store: Store,
  projectId: number,
  seen: PullRequest[],
  untilMs: number,
): void {
  store.forgeWatches.update(projectId, { lookAtMs: untilMs });
  for (const known of seen) store.pullRequests.schedulePoll(known, untilMs);
}

export async function syncForge(homeContext: HomeContext, projectId: number): Promise<void> {
  const { store } = homeContext;
  const due = store.pullRequests
    .live(projectId)
    .filter(({ lookAtMs }) => lookAtMs <= homeContext.now());
  const context = unlessRefused(() => openProject(homeContext, projectId));
  // A task that goes on finds out for itself what is wrong with the config, or lands locally.
  for (const task of context?.config.land.via === "pull-request" ? [] : atForge(store, projectId))
    moveTask(homeContext, task, wake);
  if (!context)
    return scheduleNextSync(store, projectId, due, homeContext.now() + BROKEN_CONFIG_PAUSE_MS);

  const { label, lookAtMs } = store.forgeWatches.find(projectId) ?? { label: null, lookAtMs: 0 };
  const hasIssues = label !== null || store.issues.toFile(projectId).length > 0;
  const isWanted = due.length > 0 || hasIssues || context.config.land.via !== "local";
  const wasDue = lookAtMs <= homeContext.now();
  if (isWanted) await withForge(context, (connection) => syncAll(context, connection, due));

  const hold = holdOn(homeContext, projectId);
  store.transaction(() => {
    if (!hold && wasDue)
      scheduleNextSync(store, projectId, [], homeContext.now() + context.config.land.poll);
    if (!hold) return;
    scheduleNextSync(store, projectId, store.pullRequests.live(projectId), hold.untilMs);
    for (const { id } of atForge(store, projectId)) holdUp(context, id, hold);
  });
}
