// Runs a tree's checks in turn, in a worktree that no agent has touched.
import { passingTests } from "../core/verdicts/test-counts";
import { tipsOf } from "../git/repository";
import { restoreTracked } from "../git/reset";
import { wholeOutput } from "../sessions/activity-log";
import { unpaid } from "../sessions/endings";
import type { ChecksJob, Result } from "../sessions/executors/temporal/protocol";
import { succeeded, type Workplace } from "./workplace";

export async function runChecks(workplace: Workplace, { checks }: ChecksJob): Promise<Result> {
  const { order, repository, folder } = workplace.assignment;
  const { commit } = order.parcel;
  const { place, setup } = await workplace.prepare(commit);
  const [{ tree }] = await tipsOf(repository.git, [commit]);
  if (setup && !succeeded(setup))
    return { ending: setup, checked: { tree, passed: null, tests: null } };

  let ending = unpaid({ kind: "exited", code: 0, tail: "", hint: null });
  const outputs: string[] = [];
  for (const [passed, { command }] of checks.entries()) {
    // An earlier check's build output may be needed, but its edits to the tree must not count.
    if (passed > 0) await restoreTracked(repository, place, commit);
    const { id, ...ended } = await workplace.runCommand(command);
    ending = ended;
    if (ended.outcome.kind !== "exited" || !succeeded(ended))
      return { ending, checked: { tree, passed, tests: null } };
    outputs.push(await wholeOutput(folder.folderOf(id), ended.outcome.tail));
  }
  if (commit === order.parcel.trunk) await workplace.saved?.keepDownloads();
  const tests = passingTests(outputs.join("\n"));
  return { ending, checked: { tree, passed: checks.length, tests } };
}
