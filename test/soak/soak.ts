// One engine works through tasks that are added evenly over the time, and is sampled as it goes.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryMb, statusOf } from "../../scripts/bench/procfs";
import type { HomeContext } from "../../src/engine/state/context";
import type { TestMachine } from "../support/machine";
import { processesIn } from "../support/processes";
import { millwright } from "./cli";
import { RunningEngine } from "./engine";
import { verifyFigures } from "./figures";
import { amount, findingsOf, growthTable, isWithinLimit, type Sample, SAMPLES } from "./growth";
import { diskMeasures, gitMeasures, processMeasures, refsOf } from "./measures";
import { type Project, writeSettings } from "./projects";
import { Spending } from "./spending";
import { User } from "./user";

const LOOK_EVERY_MS = 250;
/** The longest that an open queue may go without an event. */
const PATIENCE_MS = 180_000;
/** A supervisor exits just after its ending is read. */
const SETTLE_MS = 1000;
const SHORT_RETENTION_S = 1;

export class Soak {
  readonly #first: Project;
  readonly #user: User;
  readonly #engine: RunningEngine;
  readonly #startedMs = performance.now();

  constructor(
    private readonly machine: TestMachine,
    private readonly context: HomeContext,
    private readonly projects: Project[],
  ) {
    assert.ok(projects[0]);
    this.#first = projects[0];
    this.#user = new User(machine, context, projects);
    this.#engine = new RunningEngine(machine, this.#first.repo.path);
  }

  /** Prints its results, and throws if anything has grown or a figure is wrong. */
  async run(minutes: number, tasks: number) {
    const { machine, context, projects } = this;
    const measures = [
      ...processMeasures(machine, this.#engine),
      ...diskMeasures(machine, context.home, projects),
      ...gitMeasures(projects),
    ];
    const samples: Sample[] = [];
    console.log("Each line of samples is in the order of the table that follows.");
    while (samples.length < SAMPLES) {
      const added = Math.round((tasks * (samples.length + 1)) / SAMPLES);
      await this.#addUpTo(added, (minutes * 60_000) / tasks);
      await this.#until(() => this.#user.isIdle);
      await sleep(SETTLE_MS);
      const values: number[] = [];
      for (const measure of measures) values.push(await measure.read());
      samples.push({ tasks: added, values });
      console.log(`${added} tasks, ${this.#minutes} min: ${values.map(amount).join("  ")}`);
    }
    const findings = findingsOf(measures, samples);
    const peakMb = memoryMb(statusOf(this.#engine.pid), "VmHWM").toFixed();
    console.log(`\n${growthTable(findings)}\n`);
    console.log(
      `${tasks} tasks and ${this.#user.commits} commits by the user in ${this.#minutes} minutes.`,
    );
    console.log(`The engine's memory peaked at ${peakMb} MB.`);

    const spending = new Spending(context.home.sessions);
    const verify = () => verifyFigures(machine, projects, this.#user.added, spending);
    console.log(await verify());
    this.#engine.assertHealthy();
    await this.#engine.stop();
    await this.#passRetention();
    await verify();
    console.log(
      "Past the retention time no log and no task's ref is left, and the figures still agree.",
    );
    const grown = findings.filter((one) => !isWithinLimit(one)).map(({ title }) => title);
    assert.deepEqual(grown, [], "Something has grown past its limit.");
  }

  /** Sessions outlive their engine, so a run that has failed must stop them. */
  async stop() {
    await this.#engine.stop();
    for (const { id } of this.context.store.sessions.open()) this.context.executor.stop(id);
  }

  get #elapsedMs() {
    return performance.now() - this.#startedMs;
  }

  get #minutes() {
    return amount(this.#elapsedMs / 60_000);
  }

  async #addUpTo(count: number, everyMs: number) {
    while (this.#user.added.length < count) {
      const dueMs = (this.#user.added.length + 1) * everyMs;
      await this.#until(() => this.#elapsedMs >= dueMs);
      await this.#user.addTask();
    }
  }

  async #until(holds: () => boolean) {
    const { events } = this.context.store;
    let last = { event: events.latestId(), atMs: this.#elapsedMs };
    for (;;) {
      this.#engine.assertHealthy();
      await this.#user.tend();
      if (holds()) return;
      const event = events.latestId();
      if (event !== last.event || this.#user.isIdle) last = { event, atMs: this.#elapsedMs };
      assert.ok(this.#elapsedMs - last.atMs < PATIENCE_MS, "The queue has stopped moving.");
      await sleep(LOOK_EVERY_MS);
    }
  }

  /** An engine sweeps as it starts and then hourly, so this takes a new one. */
  async #passRetention() {
    const { machine, context, projects } = this;
    writeSettings(machine, { retention: `${SHORT_RETENTION_S}s` });
    await sleep(SHORT_RETENTION_S * 1000);
    await millwright(machine, this.#first, "run", "--until-idle");
    assert.deepEqual(refsOf(projects).ofTasks, [], "Refs outlast the retention time.");
    assert.deepEqual(readdirSync(context.home.sessions), [], "Logs outlast the retention time.");
    assert.deepEqual(processesIn(machine.root), [], "Processes outlast the engine.");
  }
}
