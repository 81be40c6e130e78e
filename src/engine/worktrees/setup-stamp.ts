import { usualSetupInputs } from "../../core/changes/dependency-files";
import { pathMatcher } from "../../core/paths";
import { entries, SUBMODULE_MODE } from "../../git/tree-entries";
import { grantsOf } from "../../sessions/access/host";
import { digest } from "../../system/fingerprint";
import type { ProjectContext } from "../state/project-context";

export function isSetupInput(
  { config }: Pick<ProjectContext, "config">,
  command: string,
): (path: string) => boolean {
  const [isUsual, isListed] = [usualSetupInputs(command), pathMatcher(config.setupInputs)];
  return (path) => isUsual(path) || isListed(path);
}

/** All that decides what the set-up command installs at a commit, and from which cache. */
export async function setupStamp(
  context: ProjectContext,
  command: string,
  commit: string,
): Promise<string> {
  const isInput = isSetupInput(context, command);
  const all = await entries(context.repository.git, ["-r", commit]);
  const inputs = all.filter(({ path, mode }) => isInput(path) || mode === SUBMODULE_MODE);
  const { setupSecrets } = grantsOf(context);
  return digest([command, context.config.env, context.settings.sandbox.mode, setupSecrets, inputs]);
}
