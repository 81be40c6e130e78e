// Writes a commit's files into a folder, and removes everything else.
import { existsSync } from "node:fs";
import type { Git } from "./git";
import { exactPattern } from "./worktree";

/** To look inside a submodule, git would read a config that an agent may have written. */
const ANY_DIFFERENCE = ["--quiet", "--ignore-submodules=dirty"];

async function indexHolds(git: Git, commit: string): Promise<boolean> {
  // Git takes a missing index for an empty one, and only a reset makes the file.
  if (!existsSync(git.env.GIT_INDEX_FILE ?? "")) return false;
  const { code } = await git.attempt(["diff-index", "--cached", ...ANY_DIFFERENCE, commit, "--"]);
  return code === 0;
}

/** The `kept` paths stay, and are relative to `git`'s folder. */
export async function fill(git: Git, commit: string, kept: string[]): Promise<void> {
  const clean = ["clean", "-ffdxq", ...kept.map((path) => `--exclude=${exactPattern(path)}`)];
  // Often nothing differs: a reviewer and the next builder get the same files as the last builder.
  if (await indexHolds(git, commit)) {
    const results = await Promise.all([
      git.attempt(["diff-files", ...ANY_DIFFERENCE]),
      git.attempt(clean),
    ]);
    if (results.every(({ code }) => code === 0)) return;
  }
  await git.run(["read-tree", "--reset", "-u", commit]);
  await git.run(clean);
}
