// What a worktree lacks that the operator may count on, in words for them.
import { listed } from "../../core/text";
import { copyList } from "../../git/copy-list";
import type { ProjectContext } from "../state/project-context";

export function unmatchedNote(entries: string[]): string[] {
  if (entries.length === 0) return [];
  const quoted = listed(entries.map((entry) => `"${entry}"`));
  return [`Under "copy" in the config, no untracked file of your checkout matches ${quoted}.`];
}

export async function worktreeDifferences(context: ProjectContext): Promise<string[]> {
  const { unmatched } = await copyList(context.repository, context.config.copy);
  return unmatchedNote(unmatched);
}
