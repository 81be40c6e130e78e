// A workflow's own limits on money and time, which its items share.
import { dollars } from "../../../core/capacity/cost";
import { fail, update } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { forOperator } from "../../../core/tasks/wait";
import { spanText } from "../../../core/time";
import type { Store } from "../../../store/store";
import type { StoreContext } from "../../state/context";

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
