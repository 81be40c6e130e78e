// With no sandbox a builder can put work in git's stash, which all of a repository's worktrees share.
import { join } from "node:path";
import type { Loss } from "../core/changes/losses";
import { statsAt } from "./disk";
import type { Git } from "./git";
import type { Place } from "./worktree";

const MAX_NAMED_PATHS = 50;

/** A stash does not say which worktree it came from, but `git stash` leaves this file in that one's git folder. */
export const stashSign = ({ gitDir }: Place): string => join(gitDir, "ORIG_HEAD");

type Stash = { id: string; parent: string; atSeconds: number; subject: string };

async function stashes(git: Git): Promise<Stash[]> {
  const format = ["--no-commit-header", "--format=%H%x00%P%x00%ct%x00%s"];
  const { stdout } = await git.attempt([
    "rev-list",
    "--walk-reflogs",
    ...format,
    "refs/stash",
    "--",
  ]);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((row) => {
      const [id = "", parents = "", time, subject = ""] = row.split("\0");
      return { id, parent: parents.split(" ")[0] ?? "", atSeconds: Number(time), subject };
    });
}

const SHOW = ["stash", "show", "--include-untracked"];

const shownBy = (id: string): string => `git ${SHOW.join(" ")} --patch ${id}`;

/** What was stashed in a worktree that was handed over at `base`. */
export async function stashLosses(
  git: Git,
  place: Place,
  { base, sinceMs }: { base: string; sinceMs: number },
): Promise<Loss[]> {
  if (!statsAt(stashSign(place))) return [];
  const own = (await stashes(git)).filter(
    ({ parent, atSeconds, subject }) =>
      parent === base &&
      atSeconds >= Math.floor(sinceMs / 1000) &&
      /^(WIP on|On) \(no branch\)/.test(subject),
  );
  const losses: Loss[] = [];
  for (const { id } of own) {
    const paths = (await git.list([...SHOW, "--name-only", "-z", id])).slice(0, MAX_NAMED_PATHS);
    // A stash is often an abandoned attempt, so it is reported but costs no round.
    const excuse = `To see it, run "${shownBy(id)}".`;
    if (paths.length > 0) losses.push({ kind: "stash", paths, shownBy: shownBy(id), excuse });
  }
  return losses;
}

/** A worker's stash cannot be inspected from here, so it counts as still there. */
export async function isStillStashed(git: Git, loss: Loss): Promise<boolean> {
  return !loss.shownBy || (await stashes(git)).some(({ id }) => shownBy(id) === loss.shownBy);
}
