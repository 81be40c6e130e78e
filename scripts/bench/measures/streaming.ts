import { join } from "node:path";
import type { Figure } from "../figure";
import { memoryMb, statusOf } from "../procfs";
import { Rig } from "../rig";
import { interleave, median } from "../sampling";

const AGENTS = 4;
const ROUNDS = 3;
/** An engine that kept the further 72 MB would grow by over a half. */
const FLAT = { ratio: 1.1 };

type Sample = { engineMb: number; stallMs: number };

/** Waits for the other builders, and streams. */
function streamCommand(folder: string, megabytes: number): string {
  return `
    touch '${folder}'/$MILLWRIGHT_TASK
    until [ "$(ls '${folder}' | wc -l)" = ${AGENTS} ]; do sleep 0.01; done
    yes '${"chatter ".repeat(15)}' | head -c ${megabytes * 2 ** 20}
  `;
}

async function stream(megabytes: number): Promise<Sample> {
  const rig = await Rig.open();
  rig.settings({ concurrency: AGENTS }, { first: streamCommand(rig.shared, megabytes) });
  const engine = await rig.startEngine(["--require", join(__dirname, "..", "stall-probe.cjs")]);
  process.kill(engine, "SIGUSR2");
  const ids = Array.from({ length: AGENTS }, () => rig.add());
  await rig.landed(...ids);

  const engineMb = memoryMb(statusOf(engine), "VmHWM");
  const output = await rig.stopEngine();
  return {
    engineMb,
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
  const stall = summary("stallMs", (values) => Math.max(...values));
  return [
    { title: "Streaming: engine's peak memory", unit: "MB", ...engine, target: FLAT },
    { title: "Streaming: engine's longest stall", unit: "ms", ...stall },
  ];
}
