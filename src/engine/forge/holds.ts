// Holds: no requests go to a forge while it is offline, rate-limited or refusing the token.
import { Refusal } from "../../core/refusal";
import type { ForgeHoldUp } from "../../core/tasks/wait";
import { backOffMs } from "../../core/time";
import { ForgeError } from "../../forge/errors";
import type { ForgeWatch } from "../../store/forge-watches";
import type { Store } from "../../store/store";
import type { StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { connect, type Connection } from "./connection";

export type Hold = NonNullable<ForgeWatch["hold"]>;

/** GitHub's minimum pause after a secondary rate limit that names none. */
const MIN_RATE_LIMIT_PAUSE_MS = 60_000;

export function holdOn(context: StoreContext, projectId: number): Hold | undefined {
  const hold = context.store.forgeWatches.find(projectId)?.hold;
  return hold && hold.untilMs > context.now() ? hold : undefined;
}

/** Whether it stops all work on the forge, and not just one request. */
export function isOutage(error: unknown): error is ForgeError {
  return error instanceof ForgeError && error.what.kind !== "refused";
}

function pauseMs(
  { config }: Pick<ProjectContext, "config">,
  error: Refusal,
  earlier: number,
): number {
  if (!isOutage(error)) return config.land.poll;
  const { what } = error;
  if (what.kind !== "limited") return backOffMs(earlier);
  return what.forMs ?? Math.max(backOffMs(earlier), MIN_RATE_LIMIT_PAUSE_MS);
}

/** A rate limit is the token's, so it holds every project on that host. */
export function putOnHold(context: ProjectContext, error: Refusal, host: string | null): Hold {
  const { forgeWatches } = context.store;
  const earlier = forgeWatches.find(context.project.id)?.hold?.count ?? 0;
  const kind = isOutage(error) ? error.what.kind : undefined;
  const on: ForgeHoldUp["on"] = kind === "offline" || kind === "limited" ? "forge" : "operator";
  const hold = {
    because: error.because,
    next: error.next,
    on,
    untilMs: context.now() + pauseMs(context, error, earlier),
    isRateLimit: kind === "limited",
    count: kind ? earlier + 1 : 0,
  };
  forgeWatches.update(context.project.id, { hold, host });
  for (const { id } of hold.isRateLimit ? context.store.projects.all() : [])
    if (forgeWatches.find(id)?.host === host) forgeWatches.update(id, { hold });
  return hold;
}

/** Does `work` unless the forge is on hold. A refusal puts it on hold. */
export async function withForge<T>(
  context: ProjectContext,
  work: (connection: Connection) => Promise<T>,
): Promise<{ value: T; hold?: undefined } | { hold: Hold }> {
  const { forgeWatches } = context.store;
  const standing = holdOn(context, context.project.id);
  if (standing) return { hold: standing };
  let host: string | null = null;
  try {
    const connection = await connect(context);
    host = connection.host;
    const value = await work(connection);
    const watch = forgeWatches.find(context.project.id);
    // A hold that is in force was set meanwhile, by another step.
    if ((watch?.hold !== null || watch.host !== host) && !holdOn(context, context.project.id))
      forgeWatches.update(context.project.id, { hold: null, host });
    return { value };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { hold: putOnHold(context, error, host) };
  }
}

/** Lifts any hold but a rate limit, and polls now. The operator may have fixed the cause. */
export function pollForgeNow(store: Store, projectId: number): void {
  const watch = store.forgeWatches.find(projectId);
  if (!watch) return;
  const hold = watch.hold?.isRateLimit ? watch.hold : null;
  store.forgeWatches.update(projectId, { hold, lookAtMs: 0, setAside: [] });
  store.pullRequests.nudge("projectId", projectId);
}
