import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Figure } from "../figure";
import { memoryMb, statusOf } from "../procfs";
import { Rig } from "../rig";
import { interleave, median } from "../sampling";

const AGENTS = 4;
const ROUNDS = 3;
/** A supervisor that kept the further 18 MB would grow by about a third. */
const FLAT = { ratio: 1.1 };

type Sample = { engineMb: number; supervisorMb: number; stallMs: number };

/** Waits for the other builders, streams, and notes its supervisor's status. */
function streamCommand(folder: string, megabytes: number): string {
  return `
    touch '${folder}'/$MILLWRIGHT_TASK
    until [ "$(ls '${folder}' | wc -l)" = ${AGENTS} ]; do sleep 0.01; done
    yes '${"chatter ".repeat(15)}' | head -c ${megabytes * 2 ** 20}
    cat /proc/$PPID/status > '${folder}'/$MILLWRIGHT_TASK
  `;
}

async function stream(megabytes: number): Promise<Sample> {
  const rig = await Rig.open();
  const folder = rig.path("supervisors");
  mkdirSync(folder);
  rig.settings({ concurrency: AGENTS }, streamCommand(folder, megabytes));
  const engine = await rig.startEngine(["--require", join(__dirname, "..", "stall-probe.cjs")]);
  process.kill(engine, "SIGUSR2");
  const ids = Array.from({ length: AGENTS }, () => rig.add());
  await rig.landed(...ids);

  const statuses = ids.map((id) => readFileSync(join(folder, String(id)), "utf8"));
  const engineMb = memoryMb(statusOf(engine), "VmHWM");
  const output = await rig.stopEngine();
  return {
    engineMb,
    supervisorMb: Math.max(...statuses.map((status) => memoryMb(status, "VmHWM"))),
    stallMs: Number(/^longest stall: (.+)$/m.exec(output)?.[1]),
  };
}

export async function streaming(): Promise<Figure[]> {
  const samples = await interleave(ROUNDS, { ours: () => stream(20), baseline: () => stream(2) });
  const summary = (field: keyof Sample, summarise: (values: number[]) => number) => ({
    ours: summarise(samples.ours.map((sample) => sample[field])),
    baseline: summarise(samples.baseline.map((sample) => sample[field])),
  });
  const engine = summary("engineMb", median);
  const supervisor = summary("supervisorMb", median);
  const stall = summary("stallMs", (values) => Math.max(...values));
  return [
    { title: "Streaming: engine's peak memory", unit: "MB", ...engine, target: FLAT },
    { title: "Streaming: a supervisor's peak memory", unit: "MB", ...supervisor, target: FLAT },
    { title: "Streaming: engine's longest stall", unit: "ms", ...stall },
  ];
}
