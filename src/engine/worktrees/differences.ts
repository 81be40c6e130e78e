// What a worktree lacks that the operator may count on, in words for them.
import { join } from "node:path";
import { pathMatcher } from "../../core/paths";
import { listed } from "../../core/text";
import { type CopyList, copyList } from "../../git/copy-list";
import { type Decrypted, encryptedFiles } from "../../git/git-crypt";
import { unfetchedFiles } from "../../git/lfs";
import { siblingsOf } from "../../git/siblings";
import { linkFor } from "../../sessions/access/sibling-links";
import { folderOf } from "../../store/projects";
import type { ProjectContext } from "../state/project-context";

type Context = Pick<ProjectContext, "config" | "repository" | "settings">;

export function decryptedFor({ config, settings }: Context): Decrypted {
  return settings.sandbox.mode === "off" ? "all" : config.copy;
}

export async function unmatchedNotes(context: Context, list: CopyList): Promise<string[]> {
  if (list.unmatched.length === 0) return [];
  const { open } = await encryptedFiles(context.repository, decryptedFor(context));
  const entries = list.unmatched.filter((entry) => !open.some(pathMatcher([entry])));
  if (entries.length === 0) return [];
  const quoted = listed(entries.map((entry) => `"${entry}"`));
  return [`Under "copy" in the config, no untracked file of your checkout matches ${quoted}.`];
}

export async function worktreeDifferences(context: ProjectContext): Promise<string[]> {
  const { repository, config } = context;
  const { closed } = await encryptedFiles(repository, decryptedFor(context));
  const pointers = (await unfetchedFiles(repository, "HEAD")).map(({ path }) => path);
  const anyWorktree = join(context.home.worktrees, folderOf(context.project).whole, "checks");
  const unlinked = (await siblingsOf(repository)).filter(
    (one) => !linkFor(context, anyWorktree, one),
  );
  const note = (paths: string[], text: string): string[] => (paths.length > 0 ? [text] : []);
  return [
    ...(await unmatchedNotes(context, await copyList(repository, config.copy))),
    ...note(
      closed,
      `A worktree has git-crypt's ${listed(closed)} encrypted. Name what the checks need under "copy" in the config, and agents can then read it too.`,
    ),
    ...note(
      pointers,
      `A worktree has only an LFS pointer for ${listed(pointers)}. If the checks need the content, run "git lfs fetch".`,
    ),
    ...note(
      unlinked,
      `The project depends on ${listed(unlinked)}, which a worktree cannot reach: it lies more than two folders up, or its name is taken in ${context.home.worktrees}. Move it beside the checkout, or depend on it by its full path.`,
    ),
  ];
}
