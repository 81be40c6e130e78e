// The trees that an evaluation makes of a real commit.
import { join } from "node:path";
import { plainText } from "../code/plain-text";
import { isDependencyFile } from "../core/changes/dependency-files";
import type { Case } from "../core/evaluation/shape";
import type { Change } from "../core/tasks/task";
import type { ProjectContext } from "../engine/state/project-context";
import { testMatcher } from "../gates/proof/files";
import { commitTree } from "../git/changes";
import { changedFiles } from "../git/diffs";
import { mixedTree, rewrittenTree, treeAt } from "../git/trees";

type Context = Pick<ProjectContext, "config" | "repository">;

export async function withoutItsTests(
  { repository, config }: Context,
  change: Change,
): Promise<Change> {
  const changed = await changedFiles(repository.git, change);
  const paths = changed.map(({ path }) => path).filter(testMatcher(config));
  const tree = await mixedTree(repository, { base: change.tree, other: change.base.tree, paths });
  return commitTree(repository.git, { tree, base: change.base }, "Without its tests");
}

/** An attempt with the real commit's tests and packages in place of its own. */
export async function withHiddenTests(
  { repository, config }: Context,
  attempt: Change,
  real: Change,
): Promise<Change> {
  const isTest = testMatcher(config);
  const differing = await changedFiles(repository.git, { base: attempt, commit: real.commit });
  const paths = differing
    .map(({ path }) => path)
    .filter((path) => isTest(path) || isDependencyFile(path));
  const tree = await mixedTree(repository, { base: attempt.tree, other: real.tree, paths });
  return commitTree(repository.git, { tree, base: real.base }, "With the hidden tests");
}

/** A new commit either way, so that a reviewer cannot tell the sound from the faulty by its author. */
export async function forReview(
  context: Context,
  real: Change,
  { title, fault }: Pick<Case, "title" | "fault">,
  scratchFolder: string,
): Promise<Change> {
  const { git } = context.repository;
  if (!fault) return commitTree(git, real, title);
  const { tree: whole } = fault.withoutTests ? await withoutItsTests(context, real) : real;
  const saved = (await treeAt(git, real).read([fault.path])).get(fault.path) ?? "";
  const plain = plainText(saved);
  const faulty = plain.slice(0, fault.start) + fault.text + plain.slice(fault.end);
  const text = saved.includes("\r\n") ? faulty.replaceAll("\n", "\r\n") : faulty;
  const tree = await rewrittenTree(
    git,
    whole,
    new Map([[fault.path, text]]),
    join(scratchFolder, "index"),
  );
  return commitTree(git, { tree, base: real.base }, title);
}
