// Turns a failure from an unreachable server into a wait, since no builder could fix it.
import { isLockFile } from "../../core/changes/dependency-files";
import { addedLines } from "../../core/changes/diff";
import { forOutage, type Wait } from "../../core/tasks/wait";
import { literalPattern } from "../../core/text";
import { type CheckFailure, failureOutput, subjectOf } from "../../core/verdicts/checks";
import {
  looksLikeFailedDownload,
  looksLikeOutage,
  unreachedHosts,
} from "../../core/verdicts/outages";
import { fileDiffs } from "../../git/diffs";
import type { Span } from "../../git/packages-commit";
import { filesWith } from "../../git/trees";
import type { ProjectContext } from "../state/project-context";
import { type Halt, waitFor } from "../state/step";
import { type Leased, release } from "./pool";

export function outageWait(
  context: Pick<ProjectContext, "whenTrunkOrConfigChanges">,
  failure: CheckFailure,
): Wait {
  const because = `${subjectOf(failure)} lost its connection, or a server that it needs is down.`;
  return forOutage(because, failureOutput(failure), context.whenTrunkOrConfigChanges);
}

/** Whether the change added the unreachable host, perhaps mistyped. Lock files do not count. */
async function isChangesHost(
  context: Pick<ProjectContext, "repository">,
  { tail }: CheckFailure,
  span: Span,
): Promise<boolean> {
  const hosts = span.commit === span.trunk ? [] : unreachedHosts(tail);
  if (hosts.length === 0) return false;
  const diff = await fileDiffs(context.repository, { base: { commit: span.trunk }, ...span });
  const added = diff.filter(({ path }) => !isLockFile(path)).flatMap(addedLines);
  for (const host of hosts.filter((one) => added.some(({ text }) => text.includes(one)))) {
    const onTrunk = await filesWith(context.repository.git, span.trunk, literalPattern(host));
    if (onTrunk.length === 0) return true;
  }
  return false;
}

/** Undefined if the failure stands. Otherwise the next try starts from a clean checkout. */
export async function outageHalt(
  context: ProjectContext,
  worktree: Leased,
  failure: CheckFailure | null,
  span: Span,
): Promise<Halt | undefined> {
  if (!failure || failure.couldNotRun || !context.mayAsk) return undefined;
  const isOutage = failure.check === null ? looksLikeOutage : looksLikeFailedDownload;
  if (!isOutage(failure.tail) || (await isChangesHost(context, failure, span))) return undefined;
  release(context.store, worktree);
  return waitFor(outageWait(context, failure));
}
