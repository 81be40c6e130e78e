import type { OwnHooks } from "../../core/changes/own-hooks";
import { ownHooksOf } from "../../git/own-hooks";
import { hasSetupSecrets } from "../../sessions/command-spec";
import type { ProjectContext } from "./project-context";

/** Git's hooks, and set-up if it has secrets: a landed edit to its scripts would get them. */
export async function ownHooksFor(context: ProjectContext): Promise<OwnHooks> {
  const ofGit = await ownHooksOf(context.repository);
  return hasSetupSecrets(context) ? { ...ofGit, setupWithSecrets: context.config.setup } : ofGit;
}
