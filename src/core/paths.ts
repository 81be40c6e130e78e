import picomatch from "picomatch/posix";

/** A pattern that names a folder takes in all that is under it. */
export function pathMatcher(listed: readonly string[]): (path: string) => boolean {
  const patterns = listed.map((pattern) => pattern.replaceAll(/^\.?\/|\/$/g, "")).filter(Boolean);
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nocase: true },
  );
  // A real name may hold a pattern's special characters, as in app/[id]/page.tsx.
  return (path) => patterns.some((pattern) => folderHolds(pattern, path)) || matches(path);
}

/** "" is the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A folder holds itself, and the top holds everything. */
export function folderHolds(folder: string, path: string): boolean {
  return folder === "" || `${path}/`.startsWith(`${folder}/`);
}

/** `folder` must hold `path`. */
export function seenFrom(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

/** Nearest first, down to "". */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder === "" ? [""] : [folder, ...foldersAbove(folder)];
}

/** The folders above a path in a repository, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Those of `paths` that lie in `folder`, relative to it. */
export function pathsInside(folder: string, paths: readonly string[]): string[] {
  return paths.flatMap((path) =>
    path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : [],
  );
}
