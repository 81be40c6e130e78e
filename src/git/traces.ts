// What Millwright has put in a repository, besides the commits that it landed and the project's config.
import { readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { unlessBroken } from "../core/refusal";
import { remove } from "../system/remove";
import { markFile } from "./identity";
import { worktreesIn } from "./registrations";
import type { Repository } from "./repository";
import type { Place } from "./worktree";

export type Traces = {
  worktrees: Place[];
  /** Each with its commit. */
  refs: Map<string, string>;
  /** In the git folder. */
  files: string[];
};

/**
 * `own.refs` are those that only this home uses. While another home works in the repository, the rest
 * stay for it.
 */
export async function tracesIn(
  repository: Repository,
  own: { projectUids: string[]; worktrees: string; refs: string[]; workBranch: string },
): Promise<Traces> {
  const { git, gitDir } = repository;
  const marks = own.projectUids.map((uid) => markFile(gitDir, uid));
  const names = readdirSync(gitDir).filter((name) => /^millwright(-|$)/.test(name));
  const allMarks = names.includes("millwright") ? readdirSync(join(gitDir, "millwright")) : [];
  const isShared = allMarks.some(
    (name) => name.startsWith("project-") && !marks.includes(join(gitDir, "millwright", name)),
  );
  const format = "--format=%(refname) %(objectname) %(worktreepath)";
  const rows = await git.lines([
    "for-each-ref",
    format,
    "refs/millwright",
    `refs/heads/${own.workBranch}`,
  ]);
  const refs = rows.flatMap((row): [string, string][] => {
    const [ref = "", commit = "", checkedOutAt] = row.split(" ");
    return !checkedOutAt && (!isShared || own.refs.includes(ref)) ? [[ref, commit]] : [];
  });
  return {
    worktrees: worktreesIn(repository, own.worktrees),
    refs: new Map(refs),
    files: isShared ? marks : names.map((name) => join(gitDir, name)),
  };
}

export async function removeTraces({ git, gitDir }: Repository, traces: Traces): Promise<void> {
  const input = [...traces.refs].map(([ref, commit]) => `delete ${ref} ${commit}\n`).join("");
  if (input !== "") await git.run(["update-ref", "--stdin"], { input });
  for (const path of [...traces.worktrees.map((one) => one.gitDir), ...traces.files])
    await remove(path);
  // Each stays unless it is empty.
  for (const folder of ["worktrees", "refs/millwright"])
    unlessBroken(() => rmdirSync(join(gitDir, folder)));
}
