// A tree as git lists it, and a new tree made from such entries. Neither needs a checkout.
import { hasRawBytes } from "../core/changes/raw-names";
import type { Git } from "./git";
import { treeRows } from "./tree-listings";

/** More than these would not fit on a command line everywhere. */
const MAX_NAMED_PATHS = 100;

export type Entry = { mode: string; id: string; path: string };

export const SUBMODULE_MODE = "160000";

export const SUBMODULE_ROW = /^160000/;

export const isFolder = ({ mode }: Entry): boolean => mode === "040000";

/** Neither a link nor a submodule. */
export const isPlainFile = ({ mode }: Entry): boolean => mode.startsWith("100");

/** With `only`, those whose row it matches. */
export async function entries(git: Git, args: string[], only?: RegExp): Promise<Entry[]> {
  const rows = await treeRows(git, args);
  return (only ? rows.filter((row) => only.test(row)) : rows).map((row) => {
    const tab = row.indexOf("\t");
    const id = row.slice(row.lastIndexOf(" ", tab) + 1, tab);
    return { mode: row.slice(0, row.indexOf(" ")), id, path: row.slice(tab + 1) };
  });
}

/** Git refuses a path that leads out of the repository, and an agent may cite one. */
const isInside = (path: string): boolean => !/^$|^\/|(^|\/)\.\.(\/|$)|\0/.test(path);

export async function entriesAt(
  git: Git,
  tree: string,
  paths: readonly string[],
): Promise<Entry[]> {
  const wanted = new Set(paths.filter(isInside));
  if (wanted.size === 0) return [];
  // A command line can hold only UTF-8.
  const listsAll = wanted.size > MAX_NAMED_PATHS || paths.some(hasRawBytes);
  const scope = listsAll ? ["-r", tree] : [tree, "--", ...wanted];
  return (await entries(git, scope)).filter(({ path }) => wanted.has(path));
}

/** The tree `base` with these entries put in. A mode of "0" takes one out. `index` is a scratch file. */
export async function treeWith(
  git: Git,
  base: string,
  changes: Entry[],
  index: string,
): Promise<string> {
  if (changes.length === 0) return base;
  // A split index would leave its other half in the operator's git folder.
  const options = { env: { GIT_INDEX_FILE: index }, config: ["core.splitIndex=false"] };
  const input = changes.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
  await git.run(["read-tree", base], options);
  await git.run(["update-index", "--replace", "-z", "--index-info"], { ...options, input });
  return git.run(["write-tree"], options);
}

/** The symbolic links of a tree, each with the path that it holds. */
export async function linksIn(git: Git, tree: string): Promise<Map<string, string>> {
  const links = await entries(git, ["-r", tree], /^120000/);
  if (links.length === 0) return new Map();
  const input = links.map(({ id }) => `${id}\n`).join("");
  // The tree's own id separates the targets, since no link in it can contain that.
  const output = await git.run(["cat-file", `--batch=${tree}`], { input, isRaw: true });
  const targets = `\n${output}`.split(`\n${tree}\n`).slice(1);
  return new Map(links.map(({ path }, at) => [path, targets[at] ?? ""]));
}
