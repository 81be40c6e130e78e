// One small folder as a branch has it, whichever branch is checked out. Its readers are synchronous.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { digest, FileMemo, fingerprint } from "../system/fingerprint";
import { ProjectFiles } from "./programs/project-files";
import { branchFiles, hasRef, type Repository } from "./repository";

/** Blob ids by path. */
type Listing = Map<string, string>;

const listings = new FileMemo<Record<string, [wanted: Listing, checkedOut: Listing]>>();

function listing(repository: Repository, ref: string, folder: string): Listing {
  const printed = repository.git.outputNow(["ls-tree", "-r", "-z", ref, "--", folder]);
  // A failed listing must not look like a missing config, or the checkout's would be used.
  if (!printed && hasRef(repository, ref)) throw new Error(`git cannot list ${folder} on ${ref}.`);
  const rows = printed?.toString() ?? "";
  const files = rows.matchAll(/(?<=^|\0)100\d+ blob (\w+)\t([^\0]+)/g);
  return new Map([...files].map(([, id = "", path = ""]) => [path, id]));
}

function filesUnder(root: string, folder: string): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((path) => join(folder, path))
    .filter((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => path.replaceAll(sep, "/"));
}

function writeOnce(copy: string, contents: () => [path: string, bytes: Buffer][]): void {
  if (existsSync(copy)) return;
  mkdirSync(dirname(copy), { recursive: true });
  const draft = mkdtempSync(`${copy}-`);
  try {
    for (const [path, bytes] of contents()) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), bytes);
    }
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have been quicker.
    if (!existsSync(copy)) throw error;
  }
}

/**
 * Gives a root under which `folder` is as switching to `branch` would leave it: a file in which the
 * two branches differ is that branch's, and any other keeps its uncommitted edits. That is the
 * checkout itself, or a copy under `copies`. A branch without `mainFile` has no such folder of its own.
 */
export function rootOnBranch(
  repository: Repository,
  branch: string,
  { folder, mainFile, copies }: { folder: string; mainFile: string; copies: string },
): string {
  const { root } = repository;
  const headFile = join(new ProjectFiles(root).ownGitDir ?? root, "HEAD");
  if (!existsSync(headFile)) return root;
  const current = /^ref: refs\/heads\/(.+)/.exec(readFileSync(headFile, "utf8"))?.[1];
  if (current === branch) return root;

  const branches = [branch, current ?? branch].flatMap((name) => branchFiles(repository, name));
  const known = listings.get([headFile, ...branches], () => ({}));
  const [wanted, checkedOut] = (known[folder] ??= [
    listing(repository, `refs/heads/${branch}`, folder),
    listing(repository, "HEAD", folder),
  ]);
  const differs = (path: string): boolean => wanted.get(path) !== checkedOut.get(path);
  if (!wanted.has(mainFile) || ![...wanted.keys(), ...checkedOut.keys()].some(differs)) return root;

  const committed = [...wanted].filter(([path]) => differs(path));
  const onDisk = filesUnder(root, folder).filter((path) => !differs(path));
  const print = fingerprint(onDisk.map((path) => join(root, path)));
  const copy = join(copies, digest([committed, onDisk, print]));
  const blob = (id: string): Buffer => {
    const bytes = repository.git.outputNow(["cat-file", "blob", id]);
    if (!bytes) throw new Error(`git cannot read ${folder} on ${branch}.`);
    return bytes;
  };
  writeOnce(copy, () => [
    ...committed.map(([path, id]): [string, Buffer] => [path, blob(id)]),
    ...onDisk.map((path): [string, Buffer] => [path, readFileSync(join(root, path))]),
  ]);
  return copy;
}
