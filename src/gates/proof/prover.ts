// Runs a change's tests on the old code and on each fault, for as long as that is worth its time.
import { clipStart } from "../../core/text";
import { countsOf, evidenceIn } from "./evidence";
import type { FaultOutcome, Orders, Replacement, Report, Run, Step, Times, Trial } from "./orders";
import { type Ended, runTests } from "./run-tests";
import { faulty, withFiles } from "./worktree-edits";

const MAX_TRIED = 8;
/** Fewer would say too little of a change that has no other evidence. */
const MIN_TRIED = 3;
/** What it aims to take, in runs of the project's tests, or at least in milliseconds. */
const AIM = { runs: 2.5, leastMs: 4000 };
/** A fault may make a loop endless. */
const PATIENCE = { runs: 4, extraMs: 10_000 };
const MAX_OBSTACLE_CHARACTERS = 1500;

const NEVER_RAN: Run = { outcome: "failed", cause: "load", test: null, isEvidence: false };

function outcomeOf(run: Run): FaultOutcome {
  if (run.outcome !== "failed") return run.outcome === "passed" ? "survived" : "noticed";
  if (run.isEvidence) return "asserted";
  // With no test named, only the word of an assertion tells a test from a compiler or a linter.
  const isOfTest = run.test === null ? run.cause === "assertion" : run.cause !== "load";
  return isOfTest ? "noticed" : "uncounted";
}

const overlap = (a: Replacement, b: Replacement): boolean =>
  a.path === b.path && a.start < b.end && b.start < a.end;

class Prover {
  readonly #startMs = performance.now();
  readonly #trial: Trial = { passed: null, onOldCode: null, faults: [] };
  /** The commands that have passed after some other run, and so can be run again and again. */
  readonly #repeatable = new Set<Step[]>();
  #near: Step[] = [];
  #nearMs = 0;
  /** A better guess of the next run's time, since the first may have filled a compiler's cache. */
  #latestMs: number | undefined;

  constructor(
    private readonly orders: Orders & Times,
    private readonly say: (activity: string) => void,
  ) {}

  async prove(): Promise<Report> {
    const failed = await this.#runBothSides();
    if (failed)
      return {
        obstacle: clipStart(failed.output.trim(), MAX_OBSTACLE_CHARACTERS),
        failsOnChange: true,
      };
    for (const fault of this.orders.faults) {
      if (!this.#wantsAnother()) break;
      this.say(`Running them with a fault in ${fault.path}`);
      this.#trial.faults.push(await this.#try([fault], this.#near));
    }
    // Tests that leave something behind would fail every later run, and seem to notice everything.
    if (!(await this.#isRepeatable(this.#near)))
      return { obstacle: "They pass once, and fail when they are run again." };
    await this.#confirmSurvivors();
    return this.#trial;
  }

  get #spentMs(): number {
    return performance.now() - this.#startMs;
  }

  get #isNarrowed(): boolean {
    return this.#near === this.orders.near;
  }

  /**
   * With the cheapest command that passes on the change and runs some test. Gives the last one's ending if none does.
   * The old code goes first, so that the pass also shows that the tests can be run twice.
   */
  async #runBothSides(): Promise<Ended | undefined> {
    const { near, all, written, oldCode, ownTests, limitMs } = this.orders;
    const others = JSON.stringify(all) === JSON.stringify(written) ? [written] : [all, written];
    let ended: Ended | undefined;
    for (const steps of near ? [near, ...others] : others) {
      if (oldCode) this.say("Running the tests on the old code");
      const onOld =
        oldCode && (await withFiles(oldCode, () => this.#run(steps, { crashCounts: true })));
      this.say("Running the tests on the change");
      ended = await runTests(steps, { ownTests, limitMs: limitMs - this.#spentMs });
      if (ended.run.outcome !== "passed" || (steps === near && !ended.passed)) continue;
      // Tests that stand in a new Rust file are gone with it, and so cannot fail.
      const ranFewer = onOld?.run.outcome === "passed" && (onOld.passed ?? 0) < (ended.passed ?? 0);
      const old = ranFewer ? NEVER_RAN : (onOld?.run ?? null);
      this.#repeatable.clear();
      if (old && !(old.outcome === "failed" && old.cause === "load")) this.#repeatable.add(steps);
      [this.#near, this.#nearMs] = [steps, ended.ms];
      Object.assign(this.#trial, { passed: ended.passed, onOldCode: old });
      return undefined;
    }
    return ended;
  }

  #usualMs(steps: Step[]): number {
    return steps === this.#near ? this.#nearMs : Math.max(this.#nearMs, this.orders.testsMs);
  }

  async #run(
    steps: Step[],
    how: { crashCounts?: boolean; isFaulty?: boolean } = {},
  ): Promise<Ended> {
    const { ownTests } = this.orders;
    const limitMs = this.#usualMs(steps) * PATIENCE.runs + PATIENCE.extraMs;
    const ended = await runTests(steps, { ownTests, limitMs, ...how });
    if (ended.run.outcome === "passed") this.#repeatable.add(steps);
    if (steps === this.#near) this.#latestMs = ended.ms;
    return ended;
  }

  async #try(faults: Replacement[], steps: Step[]): Promise<FaultOutcome> {
    return outcomeOf(
      (await withFiles(faulty(faults), () => this.#run(steps, { isFaulty: true }))).run,
    );
  }

  async #isRepeatable(steps: Step[]): Promise<boolean> {
    return this.#repeatable.has(steps) || (await this.#run(steps)).run.outcome === "passed";
  }

  /** How long one more fault would make it, with the runs that must follow. */
  #projectedMs(): number {
    const runs = this.#repeatable.has(this.#near) ? 1 : 2;
    const mustConfirm = this.#isNarrowed && this.#trial.faults.includes("survived");
    const runMs = this.#latestMs ?? this.#nearMs;
    return this.#spentMs + runs * runMs + (mustConfirm ? this.orders.testsMs : 0);
  }

  #wantsAnother(): boolean {
    const { tried, caught } = countsOf(this.#trial);
    const projectedMs = this.#projectedMs();
    if (tried >= MAX_TRIED || projectedMs > this.orders.limitMs) return false;
    if (projectedMs < Math.max(this.orders.testsMs * AIM.runs, AIM.leastMs)) return true;
    if (evidenceIn(this.#trial)) return caught === 0;
    const old = this.#trial.onOldCode;
    return tried < MIN_TRIED || (old !== null && old.outcome !== "passed");
  }

  /** A test further away may notice what the near ones missed. One run of all tests usually settles it. */
  async #confirmSurvivors(): Promise<void> {
    const { all, faults, limitMs } = this.orders;
    const outcomes = this.#trial.faults;
    const open = faults.filter((_, at) => outcomes[at] === "survived");
    if (!this.#isNarrowed || open.length === 0) return;
    const groups: Replacement[][] = [];
    for (const fault of open) {
      const group = groups.find((one) => !one.some((other) => overlap(fault, other)));
      if (group) group.push(fault);
      else groups.push([fault]);
      outcomes[faults.indexOf(fault)] = "uncounted";
    }
    const noticed: Replacement[] = [];
    for (const group of groups) {
      if (this.#spentMs + 2 * this.#usualMs(all) > limitMs) break;
      const outcome = await this.#try(group, all);
      if (outcome === "survived") for (const one of group) outcomes[faults.indexOf(one)] = outcome;
      else if (group.length > 1) groups.push(...group.map((one) => [one]));
      else if (outcome !== "uncounted") noticed.push(...group);
    }
    if (noticed.length > 0 && (await this.#isRepeatable(all)))
      for (const one of noticed) outcomes[faults.indexOf(one)] = "noticed";
  }
}

export function prove(orders: Orders & Times, say: (activity: string) => void): Promise<Report> {
  return new Prover(orders, say).prove();
}
