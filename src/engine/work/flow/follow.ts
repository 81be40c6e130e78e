// Takes a task along an edge of its workflow, to a phase or an effect, within the workflow's own
// limits on money and time. Its items share those. Call it inside a move.
import { dollars } from "../../../core/capacity/cost";
import { conclusionEntry, sentence } from "../../../core/decisions/questions";
import { lessonsSchema } from "../../../core/learning/lessons";
import { Refusal } from "../../../core/refusal";
import { cancel, fail, finish, toMergeQueue, toPhase, update } from "../../../core/tasks/moves";
import { isCheckOnly, type Task } from "../../../core/tasks/task";
import { forOperator } from "../../../core/tasks/wait";
import { clip } from "../../../core/text";
import { spanText } from "../../../core/time";
import { conclusionText, current } from "../../../core/workflows/conclusion";
import { type Effect, isEffect, targetOf } from "../../../core/workflows/workflow";
import type { Store } from "../../../store/store";
import { checkedPlan, filePlan } from "../../filing/plans";
import { fileIdea, ideaValidatedBy } from "../../learning/auto-queue";
import { fileInbox, learn } from "../../memory/filing";
import { addBallot } from "../../state/ballots";
import type { StoreContext } from "../../state/context";
import { phaseOf, type ProjectContext, workflowOf } from "../../state/project-context";
import { logTaskEvent } from "../../state/transitions";
import { latestPlan } from "./handover";

/** Fails the run and resets it, so a retry starts at the first phase with its full limits. */
export function failRun(store: Store, task: Task, because: string, advice: string): Task {
  const { limits, rounds } = task.progress;

  const afterSession = store.sessions.ofTaskAndItems(task.id).at(-1)?.id ?? 0;
  const lastItem = store.tasks.itemsOf(task.id).at(-1);
  const again = update(task, {
    progress: {
      phase: task.origin.firstPhase,
      stage: "work",
      midRound: false,
      // Items are told apart by the round that they follow, and these belong to the run that failed.
      rounds: lastItem?.origin.afterRound === rounds ? rounds + 1 : rounds,
      itemTasks: [],
      warnings: [],
      limits: limits && { ...limits, afterSession },
    },
  });
  return fail(again, forOperator({ because, next: `${advice} A retry starts the run again.` }));
}

/** Time is what its agents have worked, so a wait for quota or for the operator does not count. */
export function overLimit(context: StoreContext, task: Task): Task | undefined {
  const { limits } = task.progress;
  if (!limits) return undefined;
  const sessions = context.store.sessions
    .ofTaskAndItems(task.id)
    .filter(({ id, role }) => id > limits.afterSession && role !== null);
  const usd = sessions.reduce((sum, one) => sum + (one.costUsd ?? one.assumedUsd ?? 0), 0);
  const timeMs = sessions.reduce(
    (sum, one) => sum + (one.endedAtMs ?? context.now()) - one.startedAtMs,
    0,
  );
  const advice = `Narrow the task, or raise "limits" in the workflow "${task.workflow}".`;
  const failed = (because: string): Task => failRun(context.store, task, because, advice);
  if (limits.usd !== undefined && usd > limits.usd)
    return failed(`The run has cost ${dollars(usd)}, past its limit of ${dollars(limits.usd)}.`);
  if (limits.time !== undefined && timeMs > limits.time)
    return failed(`Its agents have worked past the run's limit of ${spanText(limits.time)}.`);
  return undefined;
}

const MAX_LEDGER_TITLE_CHARACTERS = 80;

function deliver({ store }: StoreContext, task: Task): Task {
  store.duePages.markDue(task.projectId, "report", task.id);
  return finish(task);
}

function fileTasks(context: ProjectContext, task: Task): Task {
  const plan = latestPlan(context.store, task.id)?.output.plan;
  if (plan === undefined)
    throw new Refusal(
      `#${task.id} has no plan to file.`,
      "Have its workflow plan first, or cancel it.",
    );
  const { tasks } = context.store;
  const { standsFor } = task.origin;
  const after = standsFor === null ? [] : tasks.dependencies(standsFor).map(({ id }) => id);
  const { said, taskIds } = filePlan(context, checkedPlan(context, plan), {
    name: task.title,
    after,
    generation: task.generation,
    isSelfFiled: task.isSelfFiled,
  });
  // What waited for the work that was planned now waits for the plan's tasks.
  for (const planned of [task.id, standsFor ?? []].flat())
    tasks.replaceDependency(planned, taskIds);
  logTaskEvent(context, task, said);
  return deliver(context, task);
}

function recordDecision(context: StoreContext, task: Task): Task {
  const last = current(context.store.conclusions.ofTask(task.id)).at(-1)?.output;
  if (!last) return deliver(context, task);
  const details = conclusionText({ ...last, summary: "" })
    .split(/\n(?! )/)
    .map(sentence);
  // The entry is one short line, in which a long title would leave no room for the decision.
  const named = { id: task.id, title: clip(task.title, MAX_LEDGER_TITLE_CHARACTERS) };
  const facts = [...task.progress.warnings, ...details.filter(Boolean)];
  addBallot(context, task, conclusionEntry(named, last.summary, facts));
  return deliver(context, task);
}

function takeLessons(context: ProjectContext, task: Task): Task {
  const last = current(context.store.conclusions.ofTask(task.id)).at(-1)?.output;
  const lessons = lessonsSchema.safeParse(last).data ?? {};
  // Only a role that was shown the inbox can take anything out of it.
  const readsInbox = phaseOf(context, task).context.includes("inbox");
  learn(context, task, readsInbox ? { proposals: lessons.proposals } : lessons);
  const left = readsInbox ? fileInbox(context, task, lessons) : [];
  const warnings = [...task.progress.warnings, ...left];
  return deliver(context, update(task, { progress: { warnings } }));
}

function settleIdea(isApproved: boolean): (context: ProjectContext, task: Task) => Task {
  return (context, task) => {
    const idea = ideaValidatedBy(context, task);
    if (idea && isApproved) fileIdea(context, idea, true);
    else if (idea) context.store.backlog.update(idea.id, { state: "dropped" });
    return deliver(context, task);
  };
}

const effects: Record<Effect, (context: ProjectContext, task: Task) => Task> = {
  land: (context, task) => (isCheckOnly(task) ? deliver(context, task) : toMergeQueue(task)),
  "file-tasks": fileTasks,
  "record-decision": recordDecision,
  learn: takeLessons,
  "queue-idea": settleIdea(true),
  "drop-idea": settleIdea(false),
  report: deliver,
  // Left at its gates, a retry would only follow the same conclusion here again.
  cancel: (_, task) => cancel(update(task, { progress: { stage: "work" } })),
};

export function goTo(context: ProjectContext, task: Task, target: string): Task {
  const failed = overLimit(context, task);
  if (failed) return failed;
  if (isEffect(target)) return effects[target](context, task);
  const phase = workflowOf(context, task).phases[target];
  // An item ends at the phase that gathers the results.
  return task.parent !== null && !phase?.each ? finish(task) : toPhase(task, target, phase?.visits);
}

export function follow(context: ProjectContext, task: Task, branch?: string): Task {
  const target = targetOf(phaseOf(context, task), branch);
  if (target !== undefined) return goTo(context, task, target);
  throw new Refusal(
    `The phase "${task.progress.phase}" of "${task.workflow}" no longer has the branch "${branch}".`,
    "Put it back in the workflow's file, or cancel the task.",
  );
}
