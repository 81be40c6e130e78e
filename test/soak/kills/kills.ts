// Kills the built engine with SIGKILL again and again while it works through a queue.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { type HomeContext, openHomeContext } from "../../../src/engine/state/context";
import { operate } from "../../../src/engine/api/commands/table";
import { projectAt } from "../../../src/engine/api/commands/projects";
import { listTasks } from "../../../src/engine/api/views/tasks";
import type { Session } from "../../../src/store/sessions";
import { installationAt } from "../../../src/system/installation";
import { checkout, TestMachine } from "../../support/machine";
import { processesIn } from "../../support/processes";
import { printedLines } from "../session-logs";
import { giveTempFolder, tempEntries } from "../temp-folder";
import { type Moment, moments, momentsNow } from "./moments";
import { Workplace } from "./workplace";

const OPEN_TASKS = 4;
const PATIENCE_MS = 120_000;
const LOOK_EVERY_MS = 3;
/** Trunk moves in a few milliseconds, so a kill that is aimed there must follow at once. */
const LONGEST_LAG_MS = { movingTrunk: 15, elsewhere: 120 };

const aim = fc.record({ moment: fc.constantFrom(...moments), lagPercent: fc.nat(100) });

class Kills {
  readonly tally: Record<string, number> = {};

  constructor(
    private readonly machine: TestMachine,
    private readonly workplace: Workplace,
    private readonly context: HomeContext,
    private readonly projectId: number,
  ) {}

  async startAndKill(moment: Moment, lagPercent: number) {
    this.#tendQueue();
    const { events } = this.context.store;
    const lastEvent = events.latestId();
    const { child, ended } = this.machine.startCli(this.workplace.repo.path, ["run"]);
    try {
      // The store shows the last engine's moment until this one has done something.
      await this.#until("a first event", () => events.latestId() > lastEvent);
      await this.#until(moment, () => momentsNow(this.context, this.projectId).includes(moment));
      const longestMs = LONGEST_LAG_MS[moment === "moving trunk" ? "movingTrunk" : "elsewhere"];
      await sleep((longestMs * lagPercent) / 100);
    } finally {
      child.kill("SIGKILL");
    }
    const { stderr } = await ended;
    assert.deepEqual({ signal: child.signalCode, stderr }, { signal: "SIGKILL", stderr: "" });
    for (const each of momentsNow(this.context, this.projectId))
      this.#count(`killed while ${each}`);
  }

  async finish() {
    const { repo } = this.workplace;
    const { child, ended } = this.machine.startCli(repo.path, ["run", "--until-idle"]);
    const timer = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
    const { code, stderr } = await ended.finally(() => clearTimeout(timer));
    assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });

    const tasks = listTasks(this.context, this.projectId);
    this.workplace.verify(tasks, printedLines(this.context.home.sessions));
    const sessions = tasks.flatMap(({ id }) => this.context.store.sessions.ofTask(id));
    const lost = sessions.filter(({ outcome }) => outcome?.kind === "lost");
    const hadBegun = ({ outcome }: Session) => outcome?.kind === "lost" && outcome.started;
    assert.deepEqual(lost.filter(hadBegun), [], "A kill of the engine took a supervisor with it.");
    assert.deepEqual(processesIn(this.machine.root), [], "Processes were left running.");
    assert.deepEqual(tempEntries(this.machine), [], "Temporary files were left behind.");
    this.tally["sessions lost before they began"] = lost.length;
    this.tally["tasks landed"] = tasks.length;
  }

  /** No task may stop for the operator, since no agent or check ever fails. */
  #inspectQueue() {
    for (const { id, wait } of this.context.store.tasks.open()) {
      assert.equal(wait, null, `#${id} stopped: ${wait?.because}`);
    }
  }

  #tendQueue() {
    this.#inspectQueue();
    while (this.context.store.tasks.open().length < OPEN_TASKS) {
      operate(this.context, this.projectId, "add", { title: "Add a file" });
    }
  }

  async #until(what: string, holds: () => boolean) {
    const deadline = performance.now() + PATIENCE_MS;
    while (!holds()) {
      assert.ok(performance.now() < deadline, `The engine never came to: ${what}.`);
      await sleep(LOOK_EVERY_MS);
      this.#tendQueue();
    }
  }

  #count(kind: string) {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
  }
}

/** Returns what the kills hit. On a failure it throws, and keeps its folder to be looked at. */
export async function killRepeatedly(count: number, seed: number, onKill: (done: number) => void) {
  const machine = new TestMachine();
  giveTempFolder(machine);
  const workplace = new Workplace(machine);
  const context = await openHomeContext(machine.homeRoot, installationAt(checkout), machine.env);
  const project = await projectAt(context, workplace.repo.path);
  const kills = new Kills(machine, workplace, context, project.id);
  const aims = fc.sample(aim, { seed, numRuns: count, unbiased: true });
  try {
    for (const [index, { moment, lagPercent }] of aims.entries()) {
      await kills.startAndKill(moment, lagPercent);
      onKill(index + 1);
    }
    await kills.finish();
  } catch (error) {
    const again = `npm run test:kills -- --kills ${count} --first ${seed}`;
    throw new Error(`The kills failed. See ${machine.root}, or run: ${again}`, { cause: error });
  } finally {
    context.close();
  }
  machine.remove();
  return kills.tally;
}
