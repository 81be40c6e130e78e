import type { OwnHooks } from "../../core/changes/own-hooks";
import { ownHooksOf } from "../../git/own-hooks";
import { hasSetupSecrets } from "../../sessions/command-spec";
import type { ProjectContext } from "./project-context";

/** Set-up is confined, but once an edit to its scripts has landed, that edit gets its secrets. */
export async function ownHooksFor(context: ProjectContext): Promise<OwnHooks> {
  const ofGit = await ownHooksOf(context.repository);
  return hasSetupSecrets(context) ? { ...ofGit, setupWithSecrets: context.config.setup } : ofGit;
}
