import { existsSync } from "node:fs";
import type { Role } from "../../core/workflows/workflow";
import type { CodeMap } from "../../sessions/spec";
import type { Site } from "../state/project-context";
import { MapCache } from "./cache";
import { ENGINE_PATIENCE_MS, mapOf } from "./refresh";

/** The map for a session's tools. A project with no code gets none, and so pays for none. */
export function offeredMap(site: Site, { access }: Role): CodeMap | undefined {
  const file = mapOf(site);
  if (access === "none" || !existsSync(file)) return undefined;
  let cache: MapCache | undefined;
  try {
    cache = new MapCache(file, ENGINE_PATIENCE_MS);
    return cache.isEmpty ? undefined : { file, root: site.project.root };
  } catch {
    // The task's history says what is wrong with it.
    return undefined;
  } finally {
    cache?.close();
  }
}
