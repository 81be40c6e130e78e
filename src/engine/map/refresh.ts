// Keeps a project's map up with trunk. Nothing here throws, and nothing waits for long.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/refusal";
import type { Role } from "../../core/workflows/workflow";
import type { CodeMap } from "../../sessions/spec";
import type { HomeContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { differences, MapCache, mapFile } from "./cache";
import { runMapper } from "./mapper";

/** The engine's thread waits this long for a busy map, so it is short. */
export const ENGINE_TIMEOUT_MS = 50;
/** More files than these would not be parsed in the time that a builder waits. */
const MAX_AWAITED_FILES = 500;
const MAX_WAIT_MS = 5000;

/** `ended` gives the reason if the mapper failed. */
type Run = {
  tree: string;
  waitsUntilMs: number;
  ended: Promise<string | undefined>;
  hasFailed?: true;
  stop: AbortController;
};

/** By map. A failed run stays, so that its tree is not tried again for each task. */
const runs = new Map<string, Run>();

export function mapOf(context: Pick<ProjectContext, "home" | "project">): string {
  return mapFile(context.home, context.project.gitDir);
}

/** How many files the mapper has to do. With none, the map is now that of `tree`. */
function filesToDo(
  context: Pick<ProjectContext, "home" | "project" | "repository">,
  tree: string,
): Promise<number> {
  return MapCache.with(mapOf(context), ENGINE_TIMEOUT_MS, async (cache) => {
    const old = cache.tree;
    const { length } = await differences(context.repository.git, cache, tree);
    if (length === 0 && old !== tree) cache.relabel(old, tree);
    return length;
  });
}

/** Starts the mapper, unless the map is up to date or one is at work. It does not wait for that. */
export async function followTrunk(context: ProjectContext, tree: string): Promise<Run | undefined> {
  const file = mapOf(context);
  const standing = (): Run | undefined => {
    const run = runs.get(file);
    return run && (run.tree === tree || !run.hasFailed) ? run : undefined;
  };
  if (standing()) return standing();
  // The mapper mends a map that cannot be read, or says what is wrong with it.
  const count = await filesToDo(context, tree).catch(() => 1);
  if (count === 0 || standing()) return standing();

  const isInBackground = count > MAX_AWAITED_FILES;
  const job = { file, tree, dist: context.installation.dist, isAfresh: false, isInBackground };
  const stop = new AbortController();
  const run: Run = {
    stop,
    tree,
    waitsUntilMs: performance.now() + (isInBackground ? 0 : MAX_WAIT_MS),
    ended: runMapper(context.repository.git, job, stop.signal).then(
      () => void runs.delete(file),
      (error: unknown) => {
        run.hasFailed = true;
        return `${messageOf(error)} To try again, run "millwright map".`;
      },
    ),
  };
  runs.set(file, run);
  return run;
}

/** For an engine that stops. The next one takes each map up where it was left. */
export async function stopMappers({ home }: Pick<HomeContext, "home">): Promise<void> {
  for (const [file, run] of runs) {
    if (!file.startsWith(home.state)) continue;
    run.stop.abort();
    await run.ended;
    runs.delete(file);
  }
}

async function outcomeOf({ ended, waitsUntilMs }: Run): Promise<string | undefined> {
  const over = new AbortController();
  const leftMs = Math.max(0, waitsUntilMs - performance.now());
  const late = sleep(leftMs, "It is still being built.", { signal: over.signal });
  return Promise.race([ended, late]).finally(() => over.abort());
}

/** Gives the mapper a few seconds. Resolves to the reason if the map is not that of `tree` by then. */
export async function awaitMap(context: ProjectContext, tree: string): Promise<string | undefined> {
  const run = await followTrunk(context, tree);
  const fault = run && (await outcomeOf(run));
  if (!run || fault !== undefined || run.tree === tree) return fault;
  // That run was for an earlier trunk.
  const next = await followTrunk(context, tree);
  return next && outcomeOf(next);
}

/** The map for a session's tools. A project with no code gets none, which saves tokens. */
export function offeredMap(
  context: Pick<ProjectContext, "home" | "project">,
  { access }: Role,
): CodeMap | undefined {
  const file = mapOf(context);
  if (access === "none" || !existsSync(file)) return undefined;
  let cache: MapCache | undefined;
  try {
    cache = new MapCache(file, ENGINE_TIMEOUT_MS);
    return cache.isEmpty ? undefined : { file, root: context.project.root };
  } catch {
    // The task's history says what is wrong with it.
    return undefined;
  } finally {
    cache?.close();
  }
}
