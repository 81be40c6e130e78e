// Checks a batch again for files that run automatically. After its gates, an earlier landing may
// have made a hook of a script that a change edits, or git may have followed a rename.
import type { Fact } from "../../core/decisions/facts";
import type { BatchEntry } from "../../core/tasks/batch";
import { rejudge } from "../../core/tasks/moves";
import type { Change, Tip } from "../../core/tasks/task";
import { latestRound } from "../../core/verdicts/evidence";
import { autoRun, autoRunFacts } from "../../gates/auto-run/gate";
import { fileDiffs } from "../../git/diffs";
import { linksIn } from "../../git/tree-entries";
import { treeAt } from "../../git/trees";
import type { Store } from "../../store/store";
import { standingOf } from "../decisions/standing";
import { ownHooksFor } from "../state/own-hooks";
import type { ProjectContext } from "../state/project-context";
import { moveTask } from "../state/transitions";

async function redFacts(context: ProjectContext, change: Change): Promise<Fact[]> {
  const { repository } = context;
  const facts = await autoRunFacts({
    before: treeAt(repository.git, change.base),
    after: treeAt(repository.git, change),
    diff: () => fileDiffs(repository, change),
    links: () => linksIn(repository.git, change.tree),
    ownHooks: () => ownHooksFor(context),
  });
  return facts.filter(({ floor }) => floor === "red");
}

/** The engine's own change, such as a revert that the operator asked for, needs no vote. */
function isSettled(store: Store, { taskId, change }: BatchEntry): boolean {
  const { candidate, builtBy } = store.tasks.get(taskId).build;
  const wasJudged = latestRound(store.gateResults.ofTask(taskId)).some(
    ({ gate }) => gate === autoRun.name,
  );
  return builtBy?.isEngine === true || (wasJudged && candidate?.commit === change.commit);
}

async function needsVote(
  context: ProjectContext,
  { taskId, change }: BatchEntry,
): Promise<boolean> {
  const { tasks } = context.store;
  const facts = await redFacts(context, change);
  const { open, refused } = standingOf(
    context.store,
    tasks.get(taskId),
    tasks.contract(taskId).allow,
    facts,
  );
  return open.length + refused.length > 0;
}

/** The entries before the first that needs a vote. If that is the very first, it goes back to its gates. */
export async function entriesNeedingNoVote(
  context: ProjectContext,
  base: Tip,
  entries: BatchEntry[],
): Promise<BatchEntry[]> {
  const unsettled = entries.filter((entry) => !isSettled(context.store, entry));
  const top = entries.at(-1)?.change;
  // One check of the whole batch usually saves one for each change.
  if (top && unsettled.length > 1 && (await redFacts(context, { ...top, base })).length === 0)
    return entries;
  for (const entry of unsettled) {
    if (!(await needsVote(context, entry))) continue;
    const at = entries.indexOf(entry);
    const task = context.store.tasks.get(entry.taskId);
    const event = `On today's ${context.trunk} it changes a file that runs by itself, so it is judged again.`;
    if (at === 0 && task.state === "landing" && task.progress.attempt === entry.attempt)
      moveTask(context, task, (now) => rejudge(now), event);
    return entries.slice(0, at);
  }
  return entries;
}
