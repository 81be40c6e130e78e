import assert from "node:assert/strict";
import { operate } from "../../../src/engine/api/commands/table";
import { Engine } from "../../../src/engine/tick/engine";
import { queueOf } from "../../../src/engine/api/views/queue";
import type { Figure } from "../figure";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

const OPEN_TASKS = 10;

/** Repeats a task in the store, with its sessions, gate results and history. */
function copyTask({ context: { store } }: Rig, original: number, copies: number): void {
  const { id: _, ...task } = store.tasks.get(original);
  const contract = store.tasks.contract(original);
  const sessions = store.sessions.ofTask(original);
  const gateResults = store.gateResults.ofTask(original);
  const events = store.events.ofTask(original);
  store.transaction(() => {
    for (let copy = 1; copy <= copies; copy++) {
      const changedAtMs = task.changedAtMs - copy;
      const taskId = store.tasks.add({ ...task, changedAtMs }, null, contract).id;
      for (const { id: _, key, ...session } of sessions) {
        store.sessions.add({ ...session, taskId, key: `${key} copy ${copy}` });
      }
      for (const result of gateResults) store.gateResults.record(taskId, result);
      for (const { id: _, ...event } of events) store.events.add({ ...event, taskId });
    }
  });
}

/** Tasks that depend on a cancelled one stay open, and every tick looks at each. */
function addWaitingTasks(rig: Rig): void {
  const id = rig.add();
  for (let added = 0; added < OPEN_TASKS; added++) rig.add("Wait", [id]);
  operate(rig.context, rig.projectId, "cancel", { id });
}

function timedRefresh({ context, projectId }: Rig): () => Promise<number> {
  const engine = new Engine(context, { onProgress() {}, onError: assert.ifError });
  return () =>
    elapsedMs(async () => {
      engine.tick();
      await engine.quiet();
      queueOf(context, projectId);
    });
}

async function refresher(finished: number): Promise<() => Promise<number>> {
  const rig = await Rig.open();
  const original = rig.add();
  await rig.startEngine();
  await rig.landed(original);
  await rig.stopEngine();
  // The original and the cancelled task make up the number.
  copyTask(rig, original, finished - 2);
  addWaitingTasks(rig);
  return timedRefresh(rig);
}

/** The queue is paused, and one task changes before each refresh. */
async function backlogRefresher(queued: number): Promise<() => Promise<number>> {
  const rig = await Rig.open();
  const { context, projectId } = rig;
  operate(context, projectId, "pause", {});
  const id = rig.add();
  copyTask(rig, id, queued - 1);
  const refreshMs = timedRefresh(rig);
  let priority = 0;
  return () => {
    operate(context, projectId, "prioritise", { id, priority: ++priority });
    return refreshMs();
  };
}

export async function refresh(): Promise<Figure[]> {
  const sides = { ours: await refresher(10_000), baseline: await refresher(1000) };
  const times = await medians({ warmUps: 100, rounds: 500 }, sides);
  const title = "Tick and refresh, 10,000 finished tasks";
  const backlogs = { ours: await backlogRefresher(10_000), baseline: await backlogRefresher(1000) };
  const backlogTimes = await medians({ warmUps: 5, rounds: 25 }, backlogs);
  return [
    { title, unit: "ms", ...times, target: { ratio: 1.5 } },
    { title: "The same after a change, 10,000 queued tasks", unit: "ms", ...backlogTimes },
  ];
}
