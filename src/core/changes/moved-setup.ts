// What must change in the files that set-up made, for them to work in another worktree of the project.
import { literalPattern } from "../text";
import { merged } from "../toolchains/table";

/** Folders that lie side by side in `parent`, each with the one that takes its place. */
export type Move = { parent: string; names: [from: string, to: string][] };

const PACKAGE_CACHES = new Set(Object.values<string>(merged("caches")));

/**
 * Whether a folder at the top of a cache is a package manager's, which is made to serve any checkout. Another,
 * such as that of pipenv's environments, may hold things for one checkout alone.
 */
export const servesAnyCheckout = (folder: string): boolean => PACKAGE_CACHES.has(folder);

/** The longest name comes first, since one may begin with another. */
export function namePattern(names: string[]): string {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  return `(?:${longestFirst.map(literalPattern).join("|")})(?![\\w-])`;
}

/**
 * Each file's new content, or null if it is better left out. Undefined if one cannot be mended: it is
 * not text, or has an old name in some other form than a path.
 */
export function movedContents(
  files: Map<string, string>,
  { parent, names }: Move,
): Map<string, string | null> | undefined {
  const newNames = new Map(names);
  const oldName = namePattern([...newNames.keys()]);
  const inPath = new RegExp(`(?<=(?:${literalPattern(parent)}|\\.\\.)/)${oldName}`, "g");
  const anywhere = new RegExp(oldName);
  const moved = new Map<string, string | null>();
  for (const [path, content] of files) {
    if (!anywhere.test(content)) continue;
    const mended = content.replace(inPath, (name) => newNames.get(name) ?? name);
    // Python compiles it again.
    if (path.endsWith(".pyc")) moved.set(path, null);
    else if (content.includes("\0") || anywhere.test(mended)) return undefined;
    else moved.set(path, mended);
  }
  return moved;
}
