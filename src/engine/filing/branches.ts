// Which branch a task may be filed for, and what the operator should know of that branch.
import { closest } from "fastest-levenshtein";
import { type Obstacle, Refusal } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { plural, shellWord } from "../../core/text";
import { branchNames, divergenceOf } from "../../git/branches";
import { hasRef } from "../../git/repository";
import type { HomeContext } from "../state/context";
import { openProject, type ProjectContext } from "../state/project-context";
import { WORK_BRANCH } from "../state/work-branch";

type OnBranch = Pick<ProjectContext, "config" | "repository" | "trunk">;

/** Trunk is first. A pull request needs no local branch, so there the remote's count too. */
export function targetBranches({ config, repository, trunk }: OnBranch): string[] {
  const { via, remote } = config.land;
  const fetched = via === "local" ? [] : branchNames(repository, remote);
  const names = new Set([trunk, ...branchNames(repository), ...fetched]);
  return [...names].filter((name) => name !== WORK_BRANCH && !/^millwright\/\d+-/.test(name));
}

function refusalOf({ config, repository }: OnBranch, onto: string, usable: string[]): Refusal {
  const { remote } = config.land;
  const name = onto.startsWith(`${remote}/`) ? onto.slice(remote.length + 1) : onto;
  if (branchNames(repository).includes(onto))
    return new Refusal(`Millwright writes ${onto} itself.`, "Name a branch of yours.", "input");
  const isOnlyRemote = !usable.includes(name) && branchNames(repository, remote).includes(name);
  const next = isOnlyRemote
    ? `Make it with: git branch --track ${shellWord(name)} ${shellWord(`${remote}/${name}`)}`
    : `Create it first, or name another, such as ${closest(name, usable)}.`;
  return new Refusal(`There is no branch "${onto}" to land on.`, next, "input");
}

/** Opens the project for the branch that the operator named, or else for trunk. Throws a refusal. */
export function openOnto(context: HomeContext, projectId: number, onto?: string): ProjectContext {
  const onTrunk = openProject(context, projectId);
  if (onto === undefined || onto === onTrunk.trunk) return onTrunk;
  const usable = targetBranches(onTrunk);
  if (usable.includes(onto)) return openProject(context, projectId, onto);
  throw refusalOf(onTrunk, onto, usable);
}

/** For work that follows from a task: that task's branch, or trunk if it has been deleted since. */
export function targetAfter({ config, repository, trunk }: OnBranch, { target }: Task): string {
  if (target === null || target === trunk) return trunk;
  const { via, remote } = config.land;
  const folders = via === "local" ? ["heads"] : ["heads", `remotes/${remote}`];
  return folders.some((folder) => hasRef(repository, `refs/${folder}/${target}`)) ? target : trunk;
}

/**
 * Says so if tasks are built without commits that the operator may expect: the upstream's when they
 * land locally, and the operator's unpushed ones when they land through pull requests.
 */
export function upstreamWarning({ config, repository, trunk }: OnBranch): Obstacle | undefined {
  const { via, remote } = config.land;
  const isLocal = via === "local";
  const divergence = divergenceOf(repository, trunk, { remote, prefersTracked: isLocal });
  const missing = isLocal ? divergence?.behind : divergence?.ahead;
  if (!divergence || !missing) return undefined;
  const standing = `${plural(missing, "commit")} ${isLocal ? "behind" : "ahead of"}`;
  return {
    because: `${trunk} is ${standing} ${divergence.upstream}, and tasks are built without that work.`,
    next: `${isLocal ? "Pull" : "Push"} ${trunk}. Open tasks then go on from there.`,
  };
}
