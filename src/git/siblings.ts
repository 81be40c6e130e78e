// The folders beside the operator's checkout that its manifests depend on, as with `file:../kit`.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { isOutputFile, isOutputFolder } from "../core/changes/build-output";
import { MANIFEST_GLOBS, pathDependencies } from "../core/changes/path-dependencies";
import { unlessBroken } from "../core/refusal";
import { FileMemo, fingerprint } from "../system/fingerprint";
import { isWithin } from "../system/paths";
import { namesIn, statsAt } from "./disk";
import type { Repository } from "./repository";

/** A sibling with more files than this is watched only near its top. */
const MAX_WATCHED_FILES = 5000;

const manifestLists = new FileMemo<{ list?: Promise<string[]> }>();
const dependencies = new FileMemo<string[]>();

function manifestsOf({ git, root, gitDir }: Repository): Promise<string[]> {
  const specs = MANIFEST_GLOBS.map((name) => `:(glob)**/${name}`);
  // Git is asked again only after a commit, a switch or an `add`, or if it has failed.
  const known = manifestLists.get([join(gitDir, "index"), root], () => ({}));
  known.list ??= git.list(["ls-files", "-z", ...specs]);
  return known.list.then(
    (paths) => paths.map((path) => join(root, path)),
    (error: unknown) => {
      known.list = undefined;
      throw error;
    },
  );
}

function dependenciesOf(manifest: string): string[] {
  return dependencies.get([manifest], () => {
    const text = unlessBroken(() => new TextDecoder().decode(readFileSync(manifest))) ?? "";
    const paths = pathDependencies(manifest.replaceAll(sep, "/"), text);
    return paths.map((path) => resolve(dirname(manifest), path));
  });
}

/** A package may inherit settings from the top of its repository. */
function wholeOf(path: string, root: string): string {
  for (let folder = path; !isWithin(root, [folder]); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return folder;
  return path;
}

/**
 * Paths from the checkout's root, with the siblings' own siblings. They are read from the operator's files, so no
 * change can ask for a folder of its choice.
 */
export async function siblingsOf(repository: Repository): Promise<string[]> {
  const { root } = repository;
  const isBeside = (path: string): boolean =>
    !isWithin(path, [root]) && !isWithin(root, [path]) && existsSync(path);
  const found = new Set((await manifestsOf(repository)).flatMap(dependenciesOf).filter(isBeside));
  for (const folder of found) {
    const manifests = MANIFEST_GLOBS.map((name) => join(folder, name)).filter(existsSync);
    for (const path of manifests.flatMap(dependenciesOf).filter(isBeside)) found.add(path);
  }
  const wholes = [...new Set([...found].map((path) => wholeOf(path, root)))];
  return wholes
    .filter((path) => !wholes.some((other) => other !== path && isWithin(path, [other])))
    .map((path) => relative(root, path));
}

/** Changes with a sibling's source. Some installs copy it, and would otherwise keep an old version. */
export function siblingPrint({ root }: Repository, sibling: string): string {
  const top = resolve(root, sibling);
  const [waiting, files] = [[""], [] as string[]];
  for (const path of waiting) {
    if (path === "" || statsAt(top, path)?.isDirectory()) {
      const isSkipped = waiting.length > MAX_WATCHED_FILES || (path !== "" && isOutputFolder(path));
      if (!isSkipped)
        waiting.push(...namesIn(top, path).map((name) => (path ? `${path}/${name}` : name)));
    } else if (!isOutputFile(path)) files.push(join(top, path));
  }
  return fingerprint(waiting.length === 1 ? [top] : files);
}
