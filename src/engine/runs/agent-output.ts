// An agent session's checked result, or why there is none.
import type * as z from "zod";
import { dollars } from "../../core/capacity/cost";
import { roleTitle } from "../../core/titles";
import { checkedOutput, isOverCost } from "../../core/workflows/output-checks";
import { type OutputName, type Outputs, withEmptyDefaults } from "../../core/workflows/outputs";
import { runnerOf } from "../../sessions/runners/table";
import type { Session } from "../../store/sessions";
import type { GitContext, HomeContext } from "../state/context";
import { usableSettings } from "../state/project-context";
import { type Halt, pending, ready, type Step } from "../state/step";
import { deniedHalt } from "../worktrees/denials";
import { interruptedHalt } from "../worktrees/launch";

const RAISE_THE_BUDGET = "Raise budget.sessionUsd, or the task's budget, or split the task.";

/** A delay if the task's or the day's budget was short, which admission reports. Else a failure. */
function overBudget(
  context: Pick<HomeContext, "home">,
  { role, reservedUsd, costUsd }: Session,
): Halt {
  const because = `The ${roleTitle(role)} was stopped at the ${dollars(reservedUsd ?? 0)} set aside for it.`;
  const wasShort = (reservedUsd ?? 0) < (usableSettings(context)?.budget.sessionUsd ?? 0);
  if (wasShort)
    return { kind: "delay", because, tooLittleUsd: costUsd === 0 ? (reservedUsd ?? 0) : 0 };
  return { kind: "failure", because, detail: RAISE_THE_BUDGET };
}

/**
 * The cost above which a result is rejected. Some programs report their cost only at the end, so
 * unless the operator set a session cap this is what the task had left, to avoid paying twice.
 */
function maxUsd(context: Pick<HomeContext, "home" | "store">, session: Session): number | null {
  const { id, taskId, reservedUsd } = session;
  const budget = isOverCost(session) ? usableSettings(context)?.budget : undefined;
  if (!budget || budget.hasOwnSessionCap || taskId === null) return reservedUsd;
  const earlier = context.store.sessions.ofTask(taskId).filter((other) => other.id < id);
  const spentUsd = earlier.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  const limitUsd = context.store.tasks.get(taskId).budgetUsd ?? budget.taskUsd;
  return Math.max(reservedUsd ?? 0, limitUsd - spentUsd);
}

/** A channel that has left the settings counts as the stricter kind. */
function normalised<Name extends OutputName>(
  context: Pick<HomeContext, "home">,
  session: Session,
  name: Name,
  output: Outputs[Name],
): Outputs[Name] {
  if (name !== "report") return output;
  const channel = usableSettings(context)?.channels.find((one) => one.name === session.channel);
  if (channel && runnerOf(channel).schemaCheck === "none") return output;
  return withEmptyDefaults(output as Outputs["report"]) as Outputs[Name];
}

/** The session's output, if it ran to its end and passes the output checks. */
export function agentOutput<Name extends OutputName>(
  context: GitContext,
  session: Session,
  name: Name,
  schema?: z.ZodType,
): Step<Outputs[Name]> {
  const { outcome, role } = session;
  switch (outcome?.kind) {
    case undefined:
      return pending;
    case "finished": {
      const ended = { ...session, outcome, reservedUsd: maxUsd(context, session) };
      const checked = checkedOutput(ended, name, session.edits, schema);
      if ("output" in checked) return ready(normalised(context, session, name, checked.output));
      const detail = isOverCost(ended) ? RAISE_THE_BUDGET : undefined;
      return { kind: "failure", because: checked.fault, detail };
    }
    case "rateLimited":
    case "outage":
    case "halted":
    case "cannotRun":
      return { kind: "delay", because: outcome.because };
    case "overBudget":
      return overBudget(context, session);
    case "failed": {
      const because = `The ${roleTitle(role)} did not finish. ${outcome.because}`;
      const about = { who: `The ${roleTitle(role)}`, detail: outcome.tail };
      const denied = deniedHalt(context, session, outcome.denials ?? [], about);
      return denied ?? { kind: "failure", because, detail: outcome.tail };
    }
    default:
      return interruptedHalt(session, `The ${roleTitle(role)}`);
  }
}
