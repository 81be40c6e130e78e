import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { operate } from "../../../src/engine/api/commands/table";
import { fileOfTask } from "../agent";
import type { Figure } from "../figure";
import { Rig } from "../rig";

const CHANGES = 16;
/** Names a file that must not exist. The check fails only where both are present. */
const FORBIDDEN = "forbidden.txt";

/** Takes the changes through their gates, then approves them all while no engine runs. */
async function approvedChanges(rig: Rig): Promise<number[]> {
  const ids = Array.from({ length: CHANGES }, () => rig.add());
  await rig.startEngine();
  await rig.settle();
  await rig.stopEngine();
  const ballots = rig.context.store.ballots.open(rig.projectId);
  assert.equal(ballots.length, CHANGES);
  for (const { id } of ballots) {
    operate(rig.context, rig.projectId, "vote", { ballot: id, option: "approve" });
  }
  return ids;
}

async function runsToLand(rig: Rig, log: string, ids: number[]): Promise<number> {
  writeFileSync(log, "");
  await rig.startEngine();
  await rig.landed(...ids);
  await rig.stopEngine();
  return readFileSync(log, "utf8").split("\n").filter(Boolean).length;
}

export async function checkRuns(): Promise<Figure[]> {
  const rig = await Rig.open({ [FORBIDDEN]: "nothing" });
  const log = join(rig.shared, "checks.log");
  const test = `echo run >> '${log}'; ! test -e "$(cat ${FORBIDDEN})"`;
  rig.repo.configure({ checks: { test }, land: { approval: "ask" } });
  const ids = await approvedChanges(rig);
  const rewind = await rig.checkpoint();
  const allGood = await runsToLand(rig, log, ids);

  const withOneBad: number[] = [];
  for (const bad of ids) {
    await rewind();
    rig.repo.commit("Forbid a file", { [FORBIDDEN]: fileOfTask(bad) });
    const good = ids.filter((id) => id !== bad);
    withOneBad.push(await runsToLand(rig, log, good));
    assert.notEqual(rig.context.store.tasks.get(bad).state, "done");
  }

  const title = `Further check runs for ${CHANGES} approved changes`;
  const worst = Math.max(...withOneBad);
  return [
    { title, unit: "count", ours: allGood, target: { atMost: 3 } },
    { title: "The same with one bad change", unit: "count", ours: worst, target: { atMost: 10 } },
  ];
}
