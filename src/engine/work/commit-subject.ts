// Chooses the subject of a task's commit by the project's convention, and another if a check refuses it.
import { COMMITLINT_FILES, withCommitlint } from "../../config/commitlint";
import { testFileMatcher } from "../../core/changes/test-files";
import { type Convention, CONVENTIONAL, conventionOf } from "../../core/commits/convention";
import { refusedPart } from "../../core/commits/refusals";
import { type Subject, subjectsFor } from "../../core/commits/subject";
import { subjectOfTask } from "../../core/tasks/commit-message";
import { nextAttempt } from "../../core/tasks/moves";
import { issuesClosedBy } from "../../core/tasks/own-words";
import type { Change, MessageForm, Task, Tip } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import { type CheckFailure, failureOutput, subjectOf } from "../../core/verdicts/checks";
import { fixesBugs } from "../../core/workflows/workflow";
import { isSetToSignOff, recentCommits } from "../../git/history";
import { treeAt } from "../../git/trees";
import { phaseOf, type ProjectContext } from "../state/project-context";
import { pending, ready, type Step, waitFor } from "../state/step";
import { TaskCache } from "../state/task-cache";
import { moveTask } from "../state/transitions";

const MAX_REFUSED_SUBJECTS = 20;

const conventions = new TaskCache<Convention>();

/** It is read from trunk, so a change cannot rewrite the rules for its own commit. */
export async function conventionFor(
  context: ProjectContext,
  task: Task,
  trunk: Tip,
): Promise<Convention> {
  const { git } = context.repository;
  const { subjects, signOff } = context.config.land;
  const found = await conventions.get(context, task.id, trunk.commit, async () =>
    withCommitlint(
      conventionOf(await recentCommits(git, trunk.commit)),
      await treeAt(git, trunk).read(COMMITLINT_FILES),
    ),
  );
  const isSignedOff =
    signOff === "auto" ? found.isSignedOff || (await isSetToSignOff(git)) : signOff;
  const chosen =
    subjects === "conventional" && found.prefix?.kind !== "type" ? CONVENTIONAL : found;
  return { ...(subjects === "title" ? {} : chosen), isSignedOff };
}

async function subjectsOf(
  context: ProjectContext,
  task: Task,
  change: Change,
  convention: Convention,
): Promise<[Subject, ...Subject[]]> {
  const { store, config, repository } = context;
  if (config.land.subjects === "title") return [{ subject: task.title }];
  const args = ["diff-tree", "-r", "-z", "--name-only", change.base.tree, change.tree];
  const needsPaths = convention.prefix ?? task.build.message?.refused.length;
  const paths = needsPaths ? await repository.git.list(args) : [];
  const isTest = testFileMatcher(config.tests.paths);
  // A revert that the operator has renamed goes by its title.
  const isAsFiled = task.undoes !== null && task.title.startsWith(`Revert #${task.undoes}: `);
  const undone = isAsFiled ? store.tasks.get(task.undoes) : undefined;
  return subjectsFor(convention, {
    title: task.title,
    proposed: task.build.report?.subject,
    reverts: undone && subjectOfTask(undone),
    mentions: `${store.tasks.contract(task.id).body} ${context.trunk}`,
    paths: paths.toSorted((a, b) => Number(isTest(a)) - Number(isTest(b))),
    areAllTests: paths.every(isTest),
    isBugFix: fixesBugs(phaseOf(context, task)),
  });
}

export async function messageFormOf(
  context: ProjectContext,
  task: Task,
  change: Change,
): Promise<MessageForm> {
  const convention = await conventionFor(context, task, change.base);
  const { maxLineLength, isSignedOff = false } = convention;
  const { refused = [] } = task.build.message ?? {};
  const subjects = await subjectsOf(context, task, change, convention);
  const chosen = subjects.find(({ subject }) => !refused.includes(subject)) ?? subjects[0];
  const isLocal = context.config.land.via === "local";
  const closes = isLocal ? issuesClosedBy(task, context.store.tasks.contract(task.id)) : [];
  return { ...chosen, closes, maxLineLength, isSignedOff, refused };
}

/**
 * Gives the failure that the builder is to hear. One that is about the commit's message costs no round
 * while another subject can be tried, or if only the operator can mend it.
 */
export async function afterFailedCheck(
  context: ProjectContext,
  task: Task,
  { candidate, purpose }: { candidate: Change; purpose: string },
  failure: CheckFailure,
): Promise<Step<CheckFailure>> {
  // The step read its task before the candidate and its message were made.
  const { message, report } = context.store.tasks.get(task.id).build;
  const part = message && refusedPart(failure, message.subject);
  if (!message || !part) return ready(failure);
  const settle = (step: Step<CheckFailure>): Step<CheckFailure> => {
    // Forgotten, or the same files would look flaky once they pass with another message.
    context.store.checkRuns.forgetFailures(context.project.id, purpose);
    return step;
  };
  const detail = failureOutput(failure);
  if (part === "signOff" && !message.isSignedOff) {
    const because = `${subjectOf(failure)} wants the commit signed off.`;
    const next = 'To sign commits off in your name, set "land.signOff: true" in the config.';
    return settle(waitFor({ because, next, detail, wake: context.whenTrunkOrConfigChanges }));
  }
  const because = `${subjectOf(failure)} refuses the commit's subject, "${message.subject}".`;
  const refused = [...new Set([...message.refused, message.subject])].slice(-MAX_REFUSED_SUBJECTS);
  const build = { message: { ...message, refused }, candidate: null };
  const { subject } = await messageFormOf(context, nextAttempt(task, { build }), candidate);
  if (!refused.includes(subject)) {
    moveTask(context, task, (now) => nextAttempt(now, { build }), `${because} Trying another.`);
    return settle(pending);
  }
  if (report?.subject !== undefined && context.config.land.subjects !== "title")
    return settle(ready({ ...failure, hint: 'Give a subject that it accepts under "subject".' }));
  const next = `Give it a title that the check accepts. Rename it in the editor, or run: millwright amend ${task.id} --title "…"`;
  return settle(waitFor(forOperator({ because, next }, detail)));
}
