import picomatch from "picomatch/posix";

/** A pattern that names a folder takes in all that is under it. */
export function pathMatcher(listed: readonly string[]): (path: string) => boolean {
  const patterns = listed.map((pattern) => pattern.replaceAll(/^\.?\/|\/$/g, "")).filter(Boolean);
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nocase: true },
  );
  // A real name may hold a pattern's special characters, as in app/[id]/page.tsx.
  const isNamed = (path: string): boolean =>
    patterns.some((pattern) => `${path}/`.startsWith(`${pattern}/`));
  return (path) => isNamed(path) || matches(path);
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
