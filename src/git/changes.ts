// Making and moving changes in the object store. Nothing here touches a checkout.
import { shownName } from "../core/changes/raw-names";
import { ENGINE_AUTHOR } from "../core/tasks/commit-message";
import type { Change, Tip } from "../core/tasks/task";
import { listed } from "../core/text";
import { type Dropped, droppedSides, type Merged, TRUNK_SIDE } from "./dropped-sides";
import type { Git } from "./git";

/** These commits never reach trunk, so they need neither the operator's name nor their key. */
const ENGINE_IDENTITY = {
  GIT_AUTHOR_NAME: ENGINE_AUTHOR.name,
  GIT_AUTHOR_EMAIL: ENGINE_AUTHOR.email,
  GIT_COMMITTER_NAME: ENGINE_AUTHOR.name,
  GIT_COMMITTER_EMAIL: ENGINE_AUTHOR.email,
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

export type Conflict = Dropped & { paths: string[]; messages: string[] };

export function conflictWords(trunk: string, { paths }: Conflict): string {
  return `It conflicts with ${trunk} in ${listed(paths.map(shownName))}.`;
}

type Side = [name: string, commit: string];

type Note = { paths: string[]; type: string; text: string };

/** Parses git's conflict messages. Each is a count, that many paths, a type and a text. */
function notesIn(fields: string[]): Note[] {
  const notes: Note[] = [];
  while (fields.length > 1) {
    const paths = fields.splice(0, Number(fields.shift()));
    const [type = "", text = ""] = fields.splice(0, 2);
    notes.push({ paths, type, text: text.trim() });
  }
  return notes;
}

/** The files that both sides changed. One that only follows its renamed folder loses nothing. */
function mergedIn(notes: Note[]): Merged[] {
  const byPaths = new Map<string, Merged>();
  for (const { paths, type } of notes) {
    const key = paths.join("\0");
    if (/^CONFLICT(?!.*dir(ectory)? rename)/.test(type))
      byPaths.set(key, { paths, conflicts: true });
    else if (type === "Auto-merging" && !byPaths.has(key))
      byPaths.set(key, { paths, conflicts: false });
  }
  return [...byPaths.values()];
}

/** The second side is the task's. A side that a merge driver drops counts as a conflict too. */
export async function mergeTrees(
  git: Git,
  [firstName, first]: Side,
  [secondName, second]: Side,
): Promise<{ tree: string; conflict?: Conflict }> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--messages", "-z", first, second];
  const { code, stdout, stderr } = await git.attempt(args);
  const [written, ...fields] = stdout.split("\0");
  if (code > 1 || !written) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  const unmerged = fields.splice(0, fields.indexOf("") + 1).slice(0, -1);
  const notes = notesIn(fields);
  const merge = { tree: written, other: first, otherName: firstName, own: second };
  const { tree, ...dropped } = await droppedSides(git, merge, mergedIn(notes));
  if (code === 0 && dropped.losses.length === 0) return { tree };

  // A file that git sets aside has a commit's id in its name, which must stay.
  const named = (text: string, [name, commit]: Side): string =>
    text.replaceAll(new RegExp(`(?<!~)${commit}`, "g"), name);
  const messages = notes
    .filter(({ text }) => text.startsWith("CONFLICT"))
    .map(({ text }) => named(named(text, [firstName, first]), [secondName, second]));
  const paths = [...new Set([...unmerged, ...dropped.losses.flatMap((loss) => loss.paths)])];
  return { tree, conflict: { ...dropped, paths, messages } };
}

/** Rebases a change onto another commit. On a conflict the result holds git's markers, or lacks a side. */
export async function rebaseChange(
  git: Git,
  change: Change,
  onto: Tip,
  message: string,
): Promise<{ change: Change; conflict?: Conflict }> {
  if (change.base.commit === onto.commit) return { change };
  // Giving both sides one parent fixes the merge base. With git's own choice, commits that the
  // operator has since dropped from trunk would come back as part of the change.
  const ours = await commitTree(git, { tree: onto.tree, base: change.base }, "trunk");
  const merged = await mergeTrees(git, [TRUNK_SIDE, ours.commit], ["this task", change.commit]);
  const moved = await commitTree(git, { tree: merged.tree, base: onto }, message);
  return { change: moved, conflict: merged.conflict };
}
