import { usualSetupInputs } from "../../core/changes/dependency-files";
import { pathMatcher } from "../../core/paths";
import { entries } from "../../git/tree-entries";
import { digest } from "../../system/fingerprint";
import type { Site } from "../site";

/** All that decides what the set-up command installs at a commit. */
export async function setupStamp(
  { config, repository }: Site,
  command: string,
  commit: string,
): Promise<string> {
  const [isUsual, isListed] = [usualSetupInputs(command), pathMatcher(config.setupInputs)];
  const all = await entries(repository.git, ["-r", commit]);
  const inputs = all.filter(({ path }) => isUsual(path) || isListed(path));
  return digest([command, config.env, inputs]);
}
