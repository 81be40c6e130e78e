// The worktree that the operator works in: making it ready, and taking their edits from it.
import { type Loss, lossWords, withLosses } from "../../../core/changes/losses";
import { sections } from "../../../core/markdown";
import { commitMessage } from "../../../core/tasks/commit-message";
import { type Update, update } from "../../../core/tasks/moves";
import { type Change, NO_BUILDER, type Task } from "../../../core/tasks/task";
import { commitTree } from "../../../git/changes";
import { snapshotWork } from "../../../git/snapshot";
import { keepWork } from "../../../git/work-refs";
import { isWhole } from "../../../git/worktree";
import { appTemp } from "../../../sessions/app/program";
import { endSessionProcesses, removeTemp } from "../../../sessions/cleanup";
import { tempFolderFor } from "../../../sessions/folder";
import type { Session } from "../../../store/sessions";
import type { Store } from "../../../store/store";
import type { Worktree } from "../../../store/worktrees";
import type { GitContext, HomeContext } from "../../state/context";
import { type ProjectContext, repositoryOf } from "../../state/project-context";
import { type Halt, pending } from "../../state/step";
import { moveTask } from "../../state/transitions";
import { leaseToOperator, placeOf } from "../../worktrees/pool";
import { prepare } from "../../worktrees/prepare";

export type Program = "claude" | "app";

/** Marks the processes that Millwright has started there for the operator. */
export function tokenOf({ lease }: Worktree, program: Program): string {
  return `${program}-${lease?.id}`;
}

export function lastBuilder(store: Store, task: Task): Session | undefined {
  return store.sessions.ofTask(task.id).findLast(({ edits }) => edits);
}

/** A second take-over of the same work finds the worktree of the first, as it was left. */
function purposeOf(task: Task, work: Change): string {
  return `task ${task.id} taken over at ${work.commit}`;
}

function workOf({ id, build }: Task): Change {
  if (build.work) return build.work;
  throw new Error(`Task ${id} was taken over with no snapshot.`);
}

/** It runs once the task's sessions have ended, so the builder's edits are in the snapshot. */
export async function lendWorktree(context: ProjectContext, task: Task): Promise<Halt> {
  const work = workOf(task);
  // A resumed conversation names files by their full paths, so the builder's own is the best.
  const wanted = lastBuilder(context.store, task)?.worktreeId;
  const worktree = leaseToOperator(context, task, purposeOf(task, work), wanted);
  const trunk = work.base.commit;
  const contents = { commit: work.commit, trunk, head: trunk, needsSetup: true };
  const job = { context: { ...context, mayAsk: false }, task, worktree, contents };
  const prepared = await prepare(job);
  if (prepared.kind !== "ready") return prepared;
  const { place, setupFailure } = prepared.value;
  const fault = setupFailure ? ` Its set-up ${setupFailure.how}` : "";
  const takeOver = { worktreeId: worktree.id, summary: null };
  const lend = (now: Task): Task =>
    update(now, { progress: { takeOver }, counters: { failures: 0 } });
  moveTask(context, task, lend, `Your worktree is ${place.path}.${fault}`);
  return pending;
}

/** The operator may well edit a copied file to try the app, and knows that it is not committed. */
function asOperators(loss: Loss): Loss {
  return loss.kind === "copy"
    ? { ...loss, excuse: "You made it when you took the task over." }
    : loss;
}

/** Undefined if the worktree has been deleted. */
async function snapshotOf(
  context: GitContext,
  task: Task,
  worktree: Worktree,
): Promise<{ work: Change; losses: Loss[] } | undefined> {
  const tokens = [tokenOf(worktree, "claude"), tokenOf(worktree, "app")];
  for (const token of tokens) await endSessionProcesses(token);
  await removeTemp(tempFolderFor(tokenOf(worktree, "claude")));
  await removeTemp(appTemp(tokenOf(worktree, "app")));
  const project = context.store.projects.get(task.projectId);
  const place = placeOf(context, project, worktree);
  if (!isWhole(place)) return undefined;

  const repository = repositoryOf(context, project);
  const earlier = workOf(task);
  const { base } = earlier;
  const left = { base: base.commit, kept: worktree.kept, copied: worktree.lease?.copied ?? [] };
  const { tree, losses } = await snapshotWork(repository, place, left);
  if (tree === earlier.tree) return { work: earlier, losses };
  const work = await commitTree(repository.git, { tree, base }, commitMessage(task));
  await keepWork(repository.git, task, work.commit);
  return { work, losses };
}

/** Edits are a round of their own, unless they finish one that the builder had begun. */
function handedBack(store: Store, task: Task, work: Change, said: string): Update {
  const { report, builtBy } = task.build;
  const { rounds, midRound } = task.progress;
  const isEdited = work.tree !== workOf(task).tree;
  const earlier = report?.status === "done" ? report.summary : "";
  const note = (isEdited || said !== "") && `Taken over by hand. ${said}`.trim();
  const builder = lastBuilder(store, task) ?? NO_BUILDER;
  return {
    progress: {
      stage: "gates",
      midRound: false,
      rounds: isEdited && !midRound ? rounds + 1 : rounds,
    },
    build: {
      // The operator writes no report, so the gates must not fault what the builder's omits.
      report: {
        ...report,
        status: "done",
        summary: sections(earlier, note),
        answers: isEdited ? undefined : report?.answers,
        unchanged: report?.unchanged?.length ? report.unchanged : undefined,
      },
      // Once edited it is no longer the engine's own change, which is spared most gates.
      builtBy:
        builtBy && !isEdited && !midRound
          ? builtBy
          : { model: builder.model ?? "unknown", lineage: builder.lineage ?? "unknown" },
    },
  };
}

/** However a take-over ends, this comes before the task's next round, so no edit is left behind. */
export async function takeEdits(context: HomeContext, task: Task): Promise<Halt> {
  const { worktreeId = null, summary = null } = task.progress.takeOver ?? {};
  const worktree = worktreeId === null ? undefined : context.store.worktrees.get(worktreeId);
  const edited = worktree && (await snapshotOf(context, task, worktree));
  const work = edited?.work ?? workOf(task);
  const take = (now: Task): Task => {
    if (worktree?.lease) {
      const lease = { ...worktree.lease, purpose: purposeOf(task, work) };
      context.store.worktrees.update(worktree.id, { lease });
    }
    const onward = summary === null ? {} : handedBack(context.store, now, work, summary);
    const { builtBy: was } = now.build;
    const builtBy = was && work.tree !== workOf(now).tree ? { ...was, isEngine: false } : was;
    const losses = withLosses(now.build.losses, edited?.losses.map(asOperators));
    const taken = update(now, {
      build: { builtBy, work, losses },
      progress: { takeOver: undefined },
    });
    return update(taken, onward);
  };
  const isSame = work.tree === workOf(task).tree && !edited?.losses.length;
  const news = isSame ? "You made no edits." : "Took your edits.";
  const told = `${news} ${lossWords(edited?.losses ?? [])}`.trim();
  const isGone = worktree !== undefined && edited === undefined;
  moveTask(context, task, take, isGone ? "Your worktree is gone, so no edits were taken." : told);
  return pending;
}
