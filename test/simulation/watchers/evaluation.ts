// Judges an evaluation: what its sessions are given, what it pays, and the scores that it reports.
import type { Run } from "../../../src/core/evaluation/shape";
import type { Store } from "../../../src/store/store";
import type { Journal } from "../journal";
import { uphold } from "../promises";
import type { Scenario } from "../scenario";
import { isAgent, type Session } from "../sessions/scripted-executor";
import { budgetOf } from "../settings";
import { NOTES_FILE, testFileOfTask } from "../toy-project";
import { committedUsd, ROUNDING_USD } from "./budgets";
import { mayRead, type SandboxWatch } from "./sandbox";

const isAttempt = ({ kind, files }: Session) => kind === "builder" && NOTES_FILE in files;

export class EvaluationWatch {
  readonly #agents: Session[] = [];
  readonly #spentBeforeUsd: number;
  #breach: unknown;

  /** The project's `objects` hold the commit that a builder is to write again. */
  constructor(
    private readonly store: Store,
    private readonly scenario: Scenario,
    private readonly journal: Journal,
    private readonly objects: string,
  ) {
    this.#spentBeforeUsd = this.#ledgerUsd();
  }

  /** The engine calls this, and might swallow an error. So it returns false, and keeps the breach. */
  inspectStart(session: Session, sandboxWatch: SandboxWatch) {
    try {
      sandboxWatch.inspectStart(session);
      if (isAttempt(session)) this.#inspectAttempt(session);
      if (isAgent(session)) this.#inspectBudget(session);
    } catch (error) {
      this.#breach ??= error;
    }
    return this.#breach === undefined;
  }

  throwAnyBreach() {
    if (this.#breach) throw this.#breach;
  }

  inspectLedger() {
    const [shown, paid] = [this.#ledgerUsd() - this.#spentBeforeUsd, committedUsd(this.#agents)];
    const detail = `An evaluation cost $${paid}, and the ledger has $${shown} of it.`;
    uphold("bounded", Math.abs(shown - paid) < ROUNDING_USD, detail);
  }

  inspectScores({ attempts }: Run, isSolved: boolean) {
    const scores = attempts.map((attempt) => attempt.isSolved).join();
    uphold("evidence", scores === String(isSolved), `Solved is ${isSolved}, and scored ${scores}.`);
  }

  #inspectAttempt({ spec, files }: Session) {
    const seesAnswer = testFileOfTask(0) in files || mayRead(spec.sandbox!, this.objects);
    uphold("confined", !seesAnswer, "An evaluation's builder can read the answer.");
    const isRepeat = (other: Session) =>
      isAttempt(other) &&
      other.spec.env.MILLWRIGHT_ROUND === spec.env.MILLWRIGHT_ROUND &&
      other.ending?.outcome.kind === "finished";
    uphold("nothingTwice", !this.#agents.some(isRepeat), "An evaluation paid for a round twice.");
  }

  #inspectBudget(session: Session) {
    session.day = this.journal.day;
    this.#agents.push(session);
    const usd = committedUsd(this.#agents.filter(({ day }) => day === session.day));
    const isWithin = usd <= budgetOf(this.scenario).dailyUsd + ROUNDING_USD;
    uphold("bounded", isWithin, `An evaluation may cost $${usd} in a day.`);
  }

  #ledgerUsd() {
    const charges = this.store.ledger.charges({ sinceMs: 0 });
    return charges.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  }
}
