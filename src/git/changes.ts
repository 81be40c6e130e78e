// Making and moving changes in the object store. Nothing here touches a checkout.
import type { Change, Tip } from "../core/tasks/task";
import { listed } from "../core/text";
import type { Git } from "./git";

/** These commits never reach trunk, so they need neither the operator's name nor their key. */
const ENGINE_IDENTITY = {
  GIT_AUTHOR_NAME: "Millwright",
  GIT_AUTHOR_EMAIL: "millwright@localhost",
  GIT_COMMITTER_NAME: "Millwright",
  GIT_COMMITTER_EMAIL: "millwright@localhost",
};

export async function commitTree(
  git: Git,
  { tree, base }: Omit<Change, "commit">,
  message: string,
  parents = [base.commit],
): Promise<Change> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((one) => ["-p", one]), tree];
  return { base, tree, commit: await git.run(args, { input: message, env: ENGINE_IDENTITY }) };
}

export type Conflict = { paths: string[]; messages: string[] };

export function conflictWords(trunk: string, { paths }: Conflict): string {
  return `It conflicts with ${trunk} in ${listed(paths)}.`;
}

type Side = [name: string, commit: string];

/** On a conflict the tree holds git's markers. */
export async function mergeTrees(
  git: Git,
  [firstName, first]: Side,
  [secondName, second]: Side,
): Promise<{ tree: string; conflict?: Conflict }> {
  const args = ["merge-tree", "--write-tree", "--name-only", first, second];
  const { code, stdout, stderr } = await git.attempt(args);
  const [files = "", notes = ""] = stdout.split("\n\n");
  const [tree, ...paths] = files.trim().split("\n");
  if (code > 1 || !tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  if (code === 0) return { tree };
  const messages = notes
    .replaceAll(first, firstName)
    .replaceAll(second, secondName)
    .split("\n")
    .filter((line) => line.startsWith("CONFLICT"));
  return { tree, conflict: { paths, messages } };
}

/** Puts a change on another commit. On a conflict the result holds git's markers. */
export async function transplant(
  git: Git,
  change: Change,
  onto: Tip,
  message: string,
): Promise<{ change: Change; conflict?: Conflict }> {
  if (change.base.commit === onto.commit) return { change };
  // Giving both sides one parent fixes the merge base. With git's own choice, commits that the
  // operator has since dropped from trunk would come back as part of the change.
  const ours = await commitTree(git, { tree: onto.tree, base: change.base }, "trunk");
  const merged = await mergeTrees(git, ["trunk", ours.commit], ["this task", change.commit]);
  const moved = await commitTree(git, { tree: merged.tree, base: onto }, message);
  return { change: moved, conflict: merged.conflict };
}
