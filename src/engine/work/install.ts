// Installs a dependency that has been allowed, in the sandbox, and keeps the lock file.
import { onlyListsPackages } from "../../core/changes/dependency-fields";
import { installCommand, isDependencyFile } from "../../core/changes/dependency-files";
import { commitMessage } from "../../core/tasks/commit-message";
import { nextAttempt, update } from "../../core/tasks/moves";
import type { Change, Task } from "../../core/tasks/task";
import { failureOutput } from "../../core/verdicts/checks";
import { commitTree } from "../../git/changes";
import { changedFiles } from "../../git/diffs";
import { trunkWithPackages } from "../../git/packages-commit";
import { snapshotTree } from "../../git/snapshot";
import { mixedTree } from "../../git/trees";
import { keepWork } from "../../git/work-refs";
import { hasSetupSecrets } from "../../sessions/command-spec";
import type { ProjectContext } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { commandResult } from "../worktrees/commands";
import { outageHalt } from "../worktrees/outages";
import { lease, type Leased, placeOf, release } from "../worktrees/pool";
import { NEVER_REUSED, startInstall } from "../worktrees/set-up";
import { giveFeedback } from "./prompts/assignment";

const MAX_FAILED_INSTALLS = 3;

/** A package's install script may write anything. Only manifests and lock files are taken. */
async function withLockFiles(
  context: ProjectContext,
  task: Task,
  worktree: Leased,
  work: Change,
): Promise<Change> {
  const { repository } = context;
  const place = placeOf(context, context.project, worktree);
  const { copied } = worktree.lease;
  const all = await snapshotTree(repository, place, { base: work.base.commit, kept: [], copied });
  const changed = await changedFiles(repository.git, { base: work, commit: all });
  const paths = changed
    .map(({ path }) => path)
    .filter(hasSetupSecrets(context) ? onlyListsPackages : isDependencyFile)
    .filter((path) => !/(^|\/)(node_modules|\.venv)\//.test(path));
  if (paths.length === 0) return work;
  const tree = await mixedTree(repository, { base: work.tree, other: all, paths });
  const locked = await commitTree(repository.git, { tree, base: work.base }, commitMessage(task));
  await keepWork(repository.git, task, locked.commit);
  return locked;
}

/** The builder goes on with its round if that is unfinished, or if there is a failure to mend. */
function afterInstall(task: Task, work: Change | null, hasFailed = false): Task {
  const midRound = task.progress.midRound || hasFailed;
  const stage = midRound ? "work" : "gates";
  return nextAttempt(task, { progress: { stage, midRound }, build: { work, candidate: null } });
}

/** Lets the install run again after the builder's fix, a few times. Then the checks decide. */
function afterFailure(task: Task): Task {
  const failedInstalls = task.build.failedInstalls + 1;
  const installed = failedInstalls < MAX_FAILED_INSTALLS ? [] : task.build.installed;
  return update(task, { build: { failedInstalls, installed } });
}

export async function install(context: ProjectContext, task: Task): Promise<Halt> {
  const { work } = task.build;
  const { attempt } = task.progress;
  const command = installCommand(context.config);
  if (!work || command === undefined) {
    moveTask(context, task, (now) => afterInstall(now, work));
    return pending;
  }
  const worktree = lease(context, task, "agents", `task ${task.id} attempt ${attempt} install`);
  if (!worktree) return pending;
  const trunk = work.base.commit;
  // With secrets it runs on none of the change's own files, and still makes the lock file.
  const run = {
    check: null,
    command,
    setup: hasSetupSecrets(context) ? "packages" : "change",
  } as const;
  const result = commandResult(context, worktree, run);
  if (!result) {
    const span = { commit: work.commit, trunk };
    const commit =
      run.setup === "change" ? work.commit : await trunkWithPackages(context.repository, span);
    // What is installed there is about to differ from trunk's, and no other task may inherit it.
    const terms = { commit, trunk, stamp: NEVER_REUSED, subject: "Installing" };
    return startInstall(context, task, worktree, { ...run, ...terms });
  }
  if (result.kind !== "ready") return result;
  const failure = result.value;
  const outage = await outageHalt(context, worktree, failure, { commit: work.commit, trunk });
  if (outage) return outage;
  if (failure?.couldNotRun) {
    return waitFor({
      because: `The install command ${failure.how} ${failure.hint ?? ""}`.trim(),
      next: 'Install what is missing, or correct "install" in .millwright/config.yaml, then retry.',
      detail: failureOutput(failure),
      wake: context.whenTrunkOrConfigChanges,
    });
  }
  const locked = failure ? work : await withLockFiles(context, task, worktree, work);
  const said = failure
    ? `The install command ${failure.how}\n\n${failureOutput(failure)}`
    : `The engine ran "${command}", and kept the lock file.`;
  const finish = (now: Task): Task => {
    giveFeedback(context.store, now, "the install", said);
    release(context.store, worktree);
    return afterInstall(failure ? afterFailure(now) : now, locked, failure !== null);
  };
  moveTask(context, task, finish, failure ? `The install command ${failure.how}` : said);
  return pending;
}
