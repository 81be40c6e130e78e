import type { OwnHooks } from "../../core/changes/own-hooks";
import { ownHooksOf } from "../../git/own-hooks";
import { hasSetupSecrets } from "../../sessions/command-spec";
import type { Site } from "./project-context";

/** Set-up is confined, but once an edit to its scripts has landed, that edit gets its secrets. */
export async function ownHooksFor(site: Site): Promise<OwnHooks> {
  const ofGit = await ownHooksOf(site.repository);
  return hasSetupSecrets(site) ? { ...ofGit, setupWithSecrets: site.config.setup } : ofGit;
}
