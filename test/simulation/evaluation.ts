// Evaluates the models on one past commit, once the queue is at rest. The operator may stop it once,
// and a budget may, and it is then started again. It ticks engines of its own, so it has no turns.
import { join } from "node:path";
import { Refusal } from "../../src/core/refusal";
import { DAY_MS } from "../../src/core/time";
import type { Ending, Outcome } from "../../src/core/workflows/session";
import { evaluate } from "../../src/evaluation/evaluate";
import { writeFiles } from "../support/machine";
import { playScratchSessionsWith } from "./host/scratch-executor";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import { goodFate, type Scenario } from "./scenario";
import { Commands } from "./sessions/commands";
import { finished } from "./sessions/outcomes";
import { agentWorkOf, isAgent, type Session } from "./sessions/scripted-executor";
import * as toy from "./toy-project";
import { inspectStanding } from "./turn";
import { EvaluationWatch } from "./watchers/evaluation";
import type { World } from "./world";

const MAX_STARTS = 6;
const WANTED = { commits: 1, models: [], roles: null };
const CODE = { [toy.codeFileOfTask(0)]: toy.textOf([toy.codeOfTask(0)]) };
const TEST = { [toy.testFileOfTask(0)]: toy.textOf([toy.testOfTask(0)]) };

class Evaluation {
  readonly #watch: EvaluationWatch;
  readonly #commands: Commands;
  #stop = new AbortController();
  #agents = 0;
  #isSolved = false;

  constructor(
    private readonly world: World,
    private readonly scenario: Scenario,
    private readonly journal: Journal,
  ) {
    const objects = join(world.projects[0]!.path, ".git", "objects");
    this.#watch = new EvaluationWatch(world.context.store, scenario, journal, objects);
    this.#commands = new Commands(scenario, journal);
    playScratchSessionsWith((session) => this.#play(session));
  }

  /** Returns whether it came to its end. */
  async run() {
    const { context, projects } = this.world;
    this.#stop = new AbortController();
    const options = { signal: this.#stop.signal, waits: false, onActivity() {} };
    try {
      await evaluate(context, projects[0]!.id, WANTED, options);
    } catch (error) {
      this.#watch.throwAnyBreach();
      if (!(error instanceof Refusal && error.because.includes("budget"))) throw error;
      this.journal.count("evaluation held by a budget");
      this.journal.nowMs += DAY_MS;
    }
    this.#watch.throwAnyBreach();
    this.#watch.inspectLedger();
    const { state, run } = context.store.evaluations.of(projects[0]!.id)!;
    if (state === "done") this.#watch.inspectScores(run, this.#isSolved);
    return state === "done";
  }

  #play(session: Session): Ending | undefined {
    const isSound = this.#watch.inspectStart(session, this.world.sandboxWatch);
    if (!isSound) this.#stop.abort();
    this.journal.tell(`evaluation starts a ${session.kind}`);
    if (!isAgent(session))
      return { outcome: this.#commands.end(session), model: null, costUsd: 0, heard: [] };

    session.fate = this.scenario.fates[this.#agents] ?? goodFate(0);
    if (this.#agents++ === this.scenario.order[0]) {
      this.journal.count("evaluation stopped");
      this.#stop.abort();
      return undefined;
    }
    const { costUsd } = session.fate;
    const cost = costUsd && Math.min(costUsd, agentWorkOf(session)!.allowance.usd ?? Infinity);
    return { outcome: this.#answer(session), model: null, costUsd: cost, heard: [] };
  }

  #answer({ kind, fate, spec, files }: Session): Outcome {
    if (kind !== "builder") {
      const findings = fate.reader === "revises" ? [{ path: "a", line: 1, problem: "No." }] : [];
      return finished({ verdict: findings.length > 0 ? "REVISE" : "APPROVED", findings });
    }
    // A drill's builder works on a sample, and not on the project.
    if (toy.NOTES_FILE in files) {
      this.#isSolved ||= fate.builder === "good";
      writeFiles(spec.cwd, this.#isSolved ? CODE : { "attempt.txt": `${this.#agents}\n` });
    }
    return finished({ status: "done", summary: `Agent ${this.#agents}.` });
  }
}

/** Call it once the engine has been closed. */
export async function playEvaluation(world: World, scenario: Scenario, journal: Journal) {
  world.projects[0]!.checkout.commitFiles("makes it do something", { ...CODE, ...TEST });
  for (const watch of world.branchWatches) watch.acceptOperatorsMove();
  // The day's budget is then the evaluation's alone.
  journal.nowMs += DAY_MS;
  const evaluation = new Evaluation(world, scenario, journal);
  for (let starts = 1; !(await evaluation.run()); starts++)
    uphold("progress", starts < MAX_STARTS, `${starts} starts did not finish an evaluation.`);
  for (const watch of world.branchWatches) watch.inspectAfterSessions();
  inspectStanding(world);
  journal.count("evaluation finished");
}
