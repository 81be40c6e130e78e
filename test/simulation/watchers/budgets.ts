// Judges what each agent may spend, against what has been spent and set aside.
import type { Journal } from "../journal";
import { uphold } from "../promises";
import type { Scenario } from "../scenario";
import { agentWorkOf, isAgent, type Session } from "../sessions/scripted-executor";
import { budgetOf } from "../settings";

/** Shares of a budget are fractions, whose sums are not exact. */
export const ROUNDING_USD = 1e-6;

const allowanceOf = (session: Session) => agentWorkOf(session)?.allowance.usd ?? Infinity;

/** A running session may yet spend all of its allowance. */
export function committedUsd(sessions: Session[]) {
  const costs = sessions.map((one) => (one.ending ? (one.ending.costUsd ?? 0) : allowanceOf(one)));
  return costs.reduce((sum, cost) => sum + cost, 0);
}

export class BudgetWatch {
  constructor(
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly sessions: Session[],
  ) {}

  inspectStart(session: Session) {
    if (!isAgent(session)) return;
    const { sessionUsd, taskUsd, dailyUsd } = budgetOf(this.scenario);
    const payerOf = ({ taskId }: Session) => this.journal.task(taskId).parent ?? taskId;
    const agents = this.sessions.filter(isAgent);
    const ofTask = agents.filter((other) => payerOf(other) === payerOf(session));
    const ofDay = agents.filter(({ day }) => day === session.day);
    const keeps = (name: string, sessions: Session[], limitUsd: number) => {
      const usd = committedUsd(sessions);
      const detail = `With session ${session.id}, ${name} may cost $${usd} of $${limitUsd}.`;
      uphold("bounded", usd <= limitUsd + ROUNDING_USD, detail);
    };
    keeps("the session", [session], sessionUsd);
    keeps("its task", ofTask, this.journal.task(payerOf(session)).budgetUsd ?? taskUsd);
    keeps("the day", ofDay, dailyUsd);
  }
}
