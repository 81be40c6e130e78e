import { existsSync } from "node:fs";
import type { Role } from "../../core/workflows/workflow";
import type { CodeMap } from "../../sessions/spec";
import type { ProjectContext } from "../state/project-context";
import { MapCache } from "./cache";
import { ENGINE_PATIENCE_MS, mapOf } from "./refresh";

/** The map for a session's tools. A project with no code gets none, which saves tokens. */
export function offeredMap(
  context: Pick<ProjectContext, "home" | "project">,
  { access }: Role,
): CodeMap | undefined {
  const file = mapOf(context);
  if (access === "none" || !existsSync(file)) return undefined;
  let cache: MapCache | undefined;
  try {
    cache = new MapCache(file, ENGINE_PATIENCE_MS);
    return cache.isEmpty ? undefined : { file, root: context.project.root };
  } catch {
    // The task's history says what is wrong with it.
    return undefined;
  } finally {
    cache?.close();
  }
}
