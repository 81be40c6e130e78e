import { namesIn } from "./disk";
import type { Git } from "./git";
import type { Repository } from "./repository";
import { submodulesIn } from "./submodules";
import { gitFor, type Place } from "./worktree";

/** More loose files than this are an install, such as a node_modules that nothing ignores. */
const MAX_LOOSE_FILES = 200;

const STATUS = [
  "status",
  "--porcelain",
  "-z",
  "--no-renames",
  "--ignore-submodules",
  "--ignored=matching",
];

async function beyondIndex(git: Git): Promise<string[]> {
  const pathsWith = async (detail: string): Promise<{ ignored: string[]; loose: string[] }> => {
    const entries = await git.list([...STATUS, detail]);
    const marked = (mark: string): string[] =>
      entries
        .filter((entry) => entry.startsWith(mark))
        .map((entry) => entry.slice(mark.length).replace(/\/$/, ""));
    return { ignored: marked("!! "), loose: marked("?? ") };
  };
  const found = await pathsWith("-uall");
  const { ignored, loose } =
    found.loose.length > MAX_LOOSE_FILES ? await pathsWith("-unormal") : found;
  return [...ignored, ...loose];
}

/** A folder stands for its files if it is ignored, or lies in a submodule that was handed over empty. */
export async function untracked(repository: Repository, place: Place): Promise<string[]> {
  const paths = await beyondIndex(gitFor(repository, place));
  for (const { path, git } of submodulesIn(repository, place)) {
    // A `.git` there leads into the worktree's private git folder, which the next reset takes away.
    const inside = git
      ? await beyondIndex(git)
      : namesIn(place.path, path).filter((name) => name !== ".git");
    paths.push(...inside.map((name) => `${path}/${name}`));
  }
  return paths;
}
