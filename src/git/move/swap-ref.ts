// The commit point of a move of trunk. One git process swaps both the ref and the index, through our hook, so
// that neither an operator's commit nor a crash of the engine can come between the two.
import { linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessBroken } from "../../core/refusal";
import type { GitOptions } from "../git";
import type { Journal, Plan } from "./journal";
import { TrunkIsStuck } from "./locks";

/** At "prepared", git holds the ref's lock and has found the old commit there. */
const HOOK = `#!/bin/sh
index="$MILLWRIGHT_GIT_DIR/index"
case "$1" in
prepared)
  (set -C; printf %s "$MILLWRIGHT_LOCK_TEXT" > "$index.lock") || exit 1
  read -r head < "$MILLWRIGHT_GIT_DIR/HEAD"
  [ "$head" = "$MILLWRIGHT_HEAD" ] && [ "$index" -ef "$MILLWRIGHT_SEEN_INDEX" ] && exit 0
  rm -f "$index.lock"
  exit 1 ;;
committed)
  mv -f "$MILLWRIGHT_NEW_INDEX" "$index" && rm -f "$index.lock" ;;
esac
`;

/** Git replaces the index whenever it writes it, so a second name for the file shows any change. */
function hookFor(journal: Journal, gitDir: string): GitOptions | undefined {
  const [hooks, seenIndex] = [join(journal.folder, "hooks"), join(journal.folder, "seen-index")];
  rmSync(seenIndex, { force: true });
  linkSync(join(gitDir, "index"), seenIndex);
  if (statSync(seenIndex).ino !== statSync(join(gitDir, "index")).ino) return undefined;
  mkdirSync(hooks, { recursive: true });
  writeFileSync(join(hooks, "reference-transaction"), HOOK, { mode: 0o700 });
  const env = {
    MILLWRIGHT_GIT_DIR: gitDir,
    MILLWRIGHT_HEAD: readFileSync(join(gitDir, "HEAD"), "utf8").trim(),
    MILLWRIGHT_LOCK_TEXT: journal.lockText,
    MILLWRIGHT_NEW_INDEX: journal.newIndex,
    MILLWRIGHT_SEEN_INDEX: seenIndex,
  };
  return { env, config: [`core.hooksPath=${hooks}`] };
}

/**
 * Compare-and-swap. False if the operator has just changed the index or switched branch. Where the
 * file system has no hard links or runs no hook, only the ref moves, and the journal keeps its index.
 */
export async function swapRef(
  journal: Journal,
  { branch, from, to, checkout }: Plan,
): Promise<boolean> {
  // In the checkout, so that HEAD's reflog has the move too.
  const git = checkout ? journal.repository.git.in(checkout.path) : journal.repository.git;
  const hook = checkout && unlessBroken(() => hookFor(journal, checkout.gitDir));
  const args = ["update-ref", "-m", "millwright", `refs/heads/${branch}`, to, from];
  const { code, stderr } = await git.attempt(args, { ...hook, sheltered: true });
  if (code === 0) return true;
  // If the hook printed anything, it has failed.
  if (/^fatal: .*aborted by .*hook\s*$/.test(stderr)) return false;
  throw new TrunkIsStuck(`git says: ${stderr.trim() || `it ended with code ${code}`}`);
}
