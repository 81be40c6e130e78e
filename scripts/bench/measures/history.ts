import assert from "node:assert/strict";
import { DAY_MS } from "../../../src/core/time";
import { operate } from "../../../src/engine/api/commands/table";
import { queueOf } from "../../../src/engine/api/views/queue";
import { Engine } from "../../../src/engine/tick/engine";
import type { Figure } from "../figure";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

const [MANY, FEW] = [10_000, 200];
const TASKS_A_DAY = 50;
const OPEN_TASKS = 10;

type Timer = () => Promise<number>;

/** Repeats a landed task as if it had landed `ageMs` earlier, with all that the store holds of it. */
function copier({ context: { store } }: Rig, original: number): (ageMs: number) => void {
  const { id: _, ...task } = store.tasks.get(original);
  const contract = store.tasks.contract(original);
  const sessions = store.sessions.ofTask(original);
  const gateResults = store.gateResults.ofTask(original);
  const events = store.events.ofTask(original);
  const footprint = store.footprints.of(original);
  return (ageMs) => {
    const times = { createdAtMs: task.createdAtMs - ageMs, changedAtMs: task.changedAtMs - ageMs };
    const taskId = store.tasks.add({ ...task, ...times }, null, contract).id;
    store.tasks.markSwept(taskId);
    for (const { id: _, key, startedAtMs, endedAtMs, ...session } of sessions) {
      const ran = { startedAtMs: startedAtMs - ageMs, endedAtMs: Number(endedAtMs) - ageMs };
      const copy = { ...session, ...ran, taskId, key: `${key} copy ${taskId}` };
      store.sessions.markSwept(store.sessions.add(copy));
    }
    for (const result of gateResults) store.gateResults.record(taskId, result);
    for (const { id: _, atMs, ...event } of events)
      store.events.add({ ...event, taskId, atMs: atMs - ageMs });
    if (footprint) store.footprints.set({ ...footprint, taskId });
  };
}

/** Tasks that depend on a cancelled one stay open, and every tick looks at each. */
function addWaitingTasks(rig: Rig): void {
  const id = rig.add();
  for (let added = 0; added < OPEN_TASKS; added++) rig.add("Wait", [id]);
  operate(rig.context, rig.projectId, "cancel", { id });
}

async function withHistory(finished: number): Promise<Rig> {
  const rig = await Rig.open();
  const original = rig.add();
  await rig.startEngine();
  await rig.landed(original);
  await rig.stopEngine();
  const copy = copier(rig, original);
  rig.context.store.transaction(() => {
    // The original and the cancelled task make up the number.
    for (let age = finished - 2; age > 0; age--) copy(Math.round((age * DAY_MS) / TASKS_A_DAY));
  });
  addWaitingTasks(rig);
  return rig;
}

function command({ machine, repo }: Rig, name: string): Timer {
  return () =>
    elapsedMs(async () => {
      const { code, stderr } = await machine.cli(repo.path, [name]);
      assert.equal(code, 0, stderr);
    });
}

/** Printing it moves the last look, which is put back each time. Null is for a first look. */
function scorecard(rig: Rig, lookedAtMs: number | null): Timer {
  return () => {
    rig.context.store.projects.update(rig.projectId, { lookedAtMs });
    return command(rig, "scorecard")();
  };
}

function refresh({ context, projectId }: Rig): Timer {
  const engine = new Engine(context, { onProgress() {}, onError: assert.ifError });
  return () =>
    elapsedMs(async () => {
      engine.tick();
      await engine.quiet();
      queueOf(context, projectId);
    });
}

export async function history(): Promise<Figure[]> {
  const [many, few] = [await withHistory(MANY), await withHistory(FEW)];
  const compared = async (
    title: string,
    timerOf: (rig: Rig) => Timer,
    rounds = { warmUps: 2, rounds: 11 },
  ): Promise<Figure> => ({
    title,
    unit: "ms",
    ...(await medians(rounds, { ours: timerOf(many), baseline: timerOf(few) })),
  });
  const yesterdayMs = Date.now() - DAY_MS;
  const held = [
    await compared("`list`, 10,000 finished tasks", (rig) => command(rig, "list")),
    await compared("`scorecard`, 10,000 finished tasks", (rig) => scorecard(rig, yesterdayMs)),
    await compared("Tick and refresh, 10,000 finished tasks", refresh, {
      warmUps: 100,
      rounds: 500,
    }),
  ];
  return [
    ...held.map((figure) => ({ ...figure, target: { ratio: 1.5 } })),
    await compared("`scorecard`, all 10,000 unread", (rig) => scorecard(rig, null)),
  ];
}
