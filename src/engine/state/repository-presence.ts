// Whether a project's repository is where the store says. It starts no process.
import { existsSync } from "node:fs";
import { Refusal } from "../../core/refusal";
import { hasMark } from "../../git/identity";
import type { Project } from "../../store/projects";

/** False too if another repository, or a clone that has not been recognised yet, has taken its place. */
export function isAtItsPath({ gitDir, uid, origins }: Project): boolean {
  return origins === null ? existsSync(gitDir) : hasMark(gitDir, uid);
}

export function isRepositoryMissing(project: Project): boolean {
  return !isAtItsPath(project) || !existsSync(project.root);
}

export function refuseIfMissing(project: Project): void {
  if (!isRepositoryMissing(project)) return;
  throw new Refusal(
    `This project's repository is no longer at ${project.root}.`,
    'Put it back. If you moved it, open it in the editor or run "millwright run" there.',
  );
}
