// Which of a task's losses are still unresolved.
import type { Loss } from "../core/changes/losses";
import type { Change } from "../core/tasks/task";
import { filesAt, stateOf } from "./dropped-sides";
import { ignoredIn } from "./ignore-rules";
import type { Repository } from "./repository";
import { isStillStashed } from "./stashes";
import { unpinnedSubmodules } from "./submodules";

export async function unresolvedLosses(
  repository: Repository,
  { tree, base }: Change,
  losses: Loss[] = [],
): Promise<Loss[]> {
  if (losses.length === 0) return [];
  const all = losses.flatMap(({ paths }) => paths);
  const [before, after] = await Promise.all([
    filesAt(repository.git, base.tree, all),
    filesAt(repository.git, tree, all),
  ]);
  const hidden = losses.flatMap(({ kind, paths }) => (kind === "ignored" ? paths : []));
  const added = hidden.filter((path) => after(path) && !before(path));
  const ignored = await ignoredIn(repository, tree, added);

  const hasNewSubmodule = losses.some(({ kind }) => kind === "new-submodule");
  const unpinned = hasNewSubmodule ? await unpinnedSubmodules(repository.git, base.tree, tree) : [];
  const stashed = new Set<Loss>();
  for (const loss of losses)
    if (loss.kind === "stash" && (await isStillStashed(repository.git, loss))) stashed.add(loss);

  return losses.filter((loss) => {
    const { kind, paths, oneSided, ownStates = {} } = loss;
    if (kind === "stash") return stashed.has(loss);
    if (kind === "new-submodule") return paths.some((path) => unpinned.includes(path));
    if (kind === "ignored") return paths.some((path) => ignored.has(path));
    if (!oneSided) return true;
    const [state, onTrunk] = [stateOf(after, paths), stateOf(before, paths)];
    // Trunk may have changed the file again, so matching trunk's version counts too.
    if (state === onTrunk) return kind === "own-side";
    return oneSided.includes(state) || (state in ownStates && ownStates[state] !== onTrunk);
  });
}
