// Every executor, in the order in which a job is offered to them.
import type { Session } from "../../store/sessions";
import type { ExecutorSteps } from "../executors/executor";
import { local } from "../executors/local/steps";
import { asFallback, temporal } from "../executors/temporal/steps";
import type { HomeContext } from "../state/context";
import { ready, type Step } from "../state/step";
import type { Job } from "../worktrees/prepare";

const fallback = asFallback(local);

export const executors = [temporal, fallback];

export async function executorFor(job: Job): Promise<Step<ExecutorSteps>> {
  for (const executor of executors) {
    const accepted = await executor.accept?.(job);
    if (accepted) return accepted.kind === "ready" ? ready(executor) : accepted;
  }
  return ready(fallback);
}

export function executorOf(context: HomeContext, session: Pick<Session, "id">): ExecutorSteps {
  return executors.find((executor) => executor.owns?.(context, session)) ?? fallback;
}

export async function countTests(context: HomeContext, checks: Session[]): Promise<number | null> {
  return checks[0] ? executorOf(context, checks[0]).countTests(context, checks) : null;
}
