import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "../../../test/support/machine";
import { fileOfTask } from "../agent";
import type { Figure } from "../figure";
import { faultsOfEndedChildren, liveChildren, memoryMb, statusOf } from "../procfs";
import { Rig } from "../rig";
import { interleave, median } from "../sampling";

const LANDED_FIRST = 5;
/** A spare supervisor waits three seconds for another session. */
const WIND_DOWN_MS = 4000;
const SAMPLES = 8;
const SAMPLE_EVERY_MS = 1000;

/** An inhibitor left running is a child process too. A stand-in leaves this machine's sleep alone. */
function keepAwakeByStandIn(rig: Rig): void {
  writeFiles(rig.path("bin"), { "systemd-inhibit": "#!/bin/sh\nexec cat\n" });
  chmodSync(rig.path("bin/systemd-inhibit"), 0o755);
  rig.machine.env.PATH = `${rig.path("bin")}:${rig.machine.env.PATH}`;
  rig.settings({ keepAwake: true });
}

/** The operator has a file where the task puts its own, so the engine must watch for it to go. */
async function leaveTaskWaitingOnFiles(rig: Rig): Promise<void> {
  const id = rig.add();
  rig.repo.write({ [fileOfTask(id)]: "the operator's own\n" });
  await rig.settle();
  assert.equal(rig.context.store.tasks.get(id).wait?.wake.by, "files");
}

export async function idle(): Promise<Figure[]> {
  const rig = await Rig.open();
  keepAwakeByStandIn(rig);
  const engine = await rig.startEngine();
  for (let landed = 0; landed < LANDED_FIRST; landed++) await rig.landed(rig.add());
  await leaveTaskWaitingOnFiles(rig);

  // It ends when its input closes, so it cannot outlive the bench.
  const bare = spawn(process.execPath, ["-e", "process.stdin.resume()"], { env: rig.machine.env });
  await sleep(WIND_DOWN_MS);
  const faultsBefore = faultsOfEndedChildren(engine);
  const residentMb = async (pid: number): Promise<number> => {
    await sleep(SAMPLE_EVERY_MS / 2);
    return memoryMb(statusOf(pid), "VmRSS");
  };
  const memory = await interleave(SAMPLES, {
    ours: () => residentMb(engine),
    baseline: () => residentMb(bare.pid ?? NaN),
  }).finally(() => bare.stdin.end());
  // Linux does not say how many children came and went, so any number of them counts as one.
  const children = liveChildren(engine) + Number(faultsOfEndedChildren(engine) !== faultsBefore);

  return [
    {
      title: "Idle engine: child processes",
      unit: "count",
      ours: children,
      target: { exactly: 0 },
    },
    {
      title: "Idle engine: memory",
      unit: "MB",
      ours: median(memory.ours),
      baseline: median(memory.baseline),
      target: { ratio: 2 },
    },
  ];
}
