// Compares a merge's result with its two sides, to find changes that were dropped without a conflict marker.
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Loss } from "../core/changes/losses";
import { hasChangeOf, isLfsPointer } from "../core/changes/merged-text";
import { shownName } from "../core/changes/raw-names";
import { SET_ASIDE_PATH } from "../core/commits/object-ids";
import { clip } from "../core/text";
import { remove } from "../system/remove";
import type { Git } from "./git";
import { entriesAt, type Entry, isFolder, isPlainFile, treeWith } from "./tree-entries";

const MAX_PATCH_CHARACTERS = 4000;

/** The name of the other side in a rebase. */
export const TRUNK_SIDE = "trunk";

/** `own` is the task's commit, and `other` that of trunk or of a collaborator. */
export type Merge = { tree: string; own: string; other: string; otherName: string };

/** A file that both sides changed, or the few that one conflict concerns. */
export type Merged = { paths: string[]; conflicts: boolean };

type Files = (path: string) => Entry | undefined;
type Sides<T> = Record<"base" | "own" | "other" | "merged", T>;

/** Two trees hold the same at `paths` if this is equal for both. */
export function stateOf(files: Files, paths: string[]): string {
  return paths.map((path) => `${files(path)?.mode ?? ""} ${files(path)?.id ?? ""}`).join();
}

export async function filesAt(git: Git, tree: string, paths: string[]): Promise<Files> {
  const found = (await entriesAt(git, tree, paths)).filter((entry) => !isFolder(entry));
  const byPath = new Map(found.map((entry) => [entry.path, entry]));
  return (path) => byPath.get(path);
}

/** A file that one side renamed is found under its old name in the base and on the other side. */
async function sidesOf(git: Git, merge: Merge, paths: string[]): Promise<Sides<Files>> {
  const base = await git.run(["merge-base", merge.own, merge.other]);
  const oldNames = new Map<string, string>();
  const isAllOld = paths.every(await filesAt(git, base, paths));
  for (const side of isAllOld ? [] : [merge.own, merge.other]) {
    const args = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", base, side];
    const renames = (await git.run(args)).matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g);
    for (const [, from = "", to = ""] of renames)
      if (paths.includes(to) && !paths.includes(from)) oldNames.set(to, from);
  }
  const under = async (tree: string): Promise<Files> => {
    const files = await filesAt(git, tree, [...paths, ...oldNames.values()]);
    return (path) => files(path) ?? files(oldNames.get(path) ?? "");
  };
  const [own, other] = [await under(merge.own), await under(merge.other)];
  return { base: await under(base), own, other, merged: await filesAt(git, merge.tree, paths) };
}

async function textsOf(git: Git, sides: Sides<Files>, path: string): Promise<Sides<string>> {
  const read = async (files: Files): Promise<string> => {
    const entry = files(path);
    if (!entry || !isPlainFile(entry)) return "";
    return git.run(["cat-file", "blob", entry.id], { isRaw: true });
  };
  const [own, other] = await Promise.all([read(sides.own), read(sides.other)]);
  const [base, merged] = await Promise.all([read(sides.base), read(sides.merged)]);
  return { base, own, other, merged };
}

type Outcome = { isMarked?: true; dropped?: "own" | "other" | "both"; repair?: Entry };

function outcomeOf(
  { paths, conflicts }: Merged,
  sides: Sides<Files>,
  texts: Sides<string>,
): Outcome {
  if (!conflicts) {
    if (!hasChangeOf({ ...texts, side: texts.own, opposite: texts.other }))
      return { dropped: "own" };
    return hasChangeOf({ ...texts, side: texts.other, opposite: texts.own })
      ? {}
      : { dropped: "other" };
  }
  if (paths.filter(sides.merged).length > 1 || paths.some((path) => SET_ASIDE_PATH.test(path)))
    return { dropped: "both" };
  const [path = ""] = paths;
  const [own, other, merged] = [sides.own(path), sides.other(path), sides.merged(path)];
  const isMixed = own && other && merged && merged.id !== own.id && merged.id !== other.id;
  // With its markers deleted, a pointer would still point at nothing.
  if (isMixed && [texts.own, texts.other].some(isLfsPointer))
    return { dropped: "own", repair: { ...other, path } };
  if (isMixed && /^<{3,} /m.test(texts.merged)) {
    // Of a file that both sides added, git keeps the other side's mode.
    const losesMode = !sides.base(path) && own.mode === "100755" && merged.mode !== own.mode;
    return { isMarked: true, ...(losesMode && { repair: { ...merged, mode: own.mode } }) };
  }
  return { dropped: stateOf(sides.merged, paths) === stateOf(sides.own, paths) ? "other" : "own" };
}

function areBothText({ own, other }: Sides<string>): boolean {
  const isText = (text: string): boolean =>
    text !== "" && !text.includes("\0") && !isLfsPointer(text);
  return own !== other && isText(own) && isText(other);
}

/** The git command that prints one side's change. */
function showing(base: Files, side: Files, paths: string[], isText: boolean): string[] | undefined {
  const [was, is] = [base, side].map((files) => paths.map(files).find(Boolean));
  if (!is || is.mode === "160000") return undefined;
  return isText && was && isPlainFile(was) ? ["diff", was.id, is.id] : ["show", is.id];
}

export type Dropped = {
  /** The paths that hold markers. */
  marked: string[];
  /** Where a side is missing, with no marker to show it. */
  losses: Loss[];
  /** The dropped changes, where they are text. A worker's clone lacks the objects to show them. */
  patches: string[];
};

/** `tree` is the merge's tree, with the fixes that need no builder. */
export async function droppedSides(
  git: Git,
  merge: Merge,
  all: Merged[],
): Promise<Dropped & { tree: string }> {
  const found: Dropped = { marked: [], losses: [], patches: [] };
  // Git's own merge drops nothing without a conflict. A driver may.
  const hasDriver = (await git.settings()).some(({ key }) => /^merge\..+\.driver$/s.test(key));
  const files = all.filter(({ conflicts }) => conflicts || hasDriver);
  if (files.length === 0) return { ...found, tree: merge.tree };

  const sides = await sidesOf(
    git,
    merge,
    files.flatMap(({ paths }) => paths),
  );
  const repairs: Entry[] = [];
  for (const file of files) {
    const { paths } = file;
    const [path = ""] = paths;
    const texts = await textsOf(git, sides, path);
    const { isMarked, dropped, repair } = outcomeOf(file, sides, texts);
    if (repair) repairs.push(repair);
    if (isMarked) found.marked.push(path);
    if (!dropped) continue;

    const isText = areBothText(texts);
    const oneSided = [stateOf(repair ? sides.other : sides.merged, paths)];
    const loss = { paths, other: merge.otherName, oneSided };
    if (dropped === "both") {
      found.losses.push({ ...loss, kind: "both-sides" });
      continue;
    }
    const madeFrom = merge.otherName === TRUNK_SIDE ? stateOf(sides.base, paths) : null;
    // Text can hold both changes, so overwriting one side with the other fixes nothing.
    const ownStates =
      isText && dropped === "own" ? { [stateOf(sides.own, paths)]: madeFrom } : undefined;
    const args = showing(sides.base, sides[dropped], paths, isText);
    const shownBy = args && `git ${args.join(" ")}`;
    found.losses.push({ ...loss, kind: `${dropped}-side`, shownBy, ownStates });
    if (!args || !isText) continue;
    const patch = await git.run([...args, "--no-ext-diff", "--no-textconv", "--no-color"]);
    const hunks = clip(patch.replace(/^diff [^]*?\n(?=@@)/, ""), MAX_PATCH_CHARACTERS);
    found.patches.push(`What fell away from ${shownName(path)}:\n${hunks}`);
  }
  if (repairs.length === 0) return { ...found, tree: merge.tree };
  const scratch = await mkdtemp(join(tmpdir(), "mw-merge-"));
  const mended = treeWith(git, merge.tree, repairs, join(scratch, "index"));
  return { ...found, tree: await mended.finally(() => remove(scratch)) };
}
