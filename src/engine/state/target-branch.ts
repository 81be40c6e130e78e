// The branch that work lands on, and the config that judges it there.
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { configFile, readProjectConfig } from "../../config/project-config";
import { Refusal } from "../../core/refusal";
import { rootOnBranch } from "../../git/branch-folder";
import type { Repository } from "../../git/repository";
import type { Project } from "../../store/projects";
import type { Home } from "../../system/home";

/** Calls `read` with the folder that holds the branch's `.millwright`. */
export function readOnBranch<T>(
  home: Home,
  repository: Repository,
  branch: string,
  read: (root: string) => T,
): T {
  const root = rootOnBranch(repository, branch, {
    folder: ".millwright",
    mainFile: ".millwright/config.yaml",
    copies: join(home.state, "configs"),
  });
  try {
    return read(root);
  } catch (error) {
    if (root === repository.root || !(error instanceof Refusal)) throw error;
    const because = error.because.replaceAll(root + sep, `${branch}:`);
    throw new Refusal(because, `Switch to ${branch}, and correct it there.`, error.fault);
  }
}

/** Where a new task lands. The branch that is checked out may be older than the config. */
export function trunkOf(home: Home, repository: Repository, { defaultTrunk }: Project): string {
  const config = existsSync(configFile(repository.root))
    ? readProjectConfig(repository.root)
    : readOnBranch(home, repository, defaultTrunk, readProjectConfig);
  return config.trunk ?? defaultTrunk;
}
