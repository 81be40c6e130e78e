// Commits that no ref points to, made for one run of a command.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import {
  mixesPackagesAndCommands,
  onlyListsPackages,
  withPackagesOf,
} from "../core/changes/dependency-fields";
import { remove } from "../system/remove";
import { commitTree } from "./changes";
import { changedFiles } from "./diffs";
import { type Repository, tipsOf } from "./repository";
import { mixedTree, rewrittenTree, treeAt } from "./trees";

export type Span = { commit: string; trunk: string };

/** Trunk with these files as the change has them. */
export async function trunkWithFiles(
  repository: Repository,
  { commit, trunk }: Span,
  paths: string[],
): Promise<string> {
  const [base] = await tipsOf(repository.git, [trunk]);
  const tree = await mixedTree(repository, { base: base.tree, other: commit, paths });
  return (await commitTree(repository.git, { tree, base }, "Trunk with some files")).commit;
}

/** The change with some more files. */
export async function withFilesAdded(
  { git, gitDir }: Repository,
  { commit, trunk }: Span,
  files: Record<string, string>,
): Promise<string> {
  const [base] = await tipsOf(git, [trunk]);
  const index = join(gitDir, `millwright-mix-${randomUUID()}`);
  const texts = new Map(Object.entries(files));
  const tree = await rewrittenTree(git, commit, texts, index).finally(() => remove(index));
  return (await commitTree(git, { tree, base }, "The change with more files")).commit;
}

/** Trunk with the packages that the change wants, and none of its code, scripts or settings. */
export async function trunkWithPackages(repository: Repository, span: Span): Promise<string> {
  const { git, gitDir } = repository;
  const [base] = await tipsOf(git, [span.trunk]);
  const changed = (await changedFiles(git, { base, commit: span.commit })).map(({ path }) => path);
  const manifests = changed.filter(mixesPackagesAndCommands);
  const [before, after] = await Promise.all([
    treeAt(git, base).read(manifests),
    treeAt(git, { tree: span.commit }).read(manifests),
  ]);
  const texts = new Map(
    [...after].map(([path, text]) => [path, withPackagesOf(path, before.get(path) ?? "", text)]),
  );
  const paths = [...changed.filter(onlyListsPackages), ...texts.keys()];
  const mixed = await mixedTree(repository, { base: base.tree, other: span.commit, paths });
  const index = join(gitDir, `millwright-mix-${randomUUID()}`);
  const tree = await rewrittenTree(git, mixed, texts, index).finally(() => remove(index));
  return (await commitTree(git, { tree, base }, "Trunk with the change's packages")).commit;
}
