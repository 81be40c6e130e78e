import type { Figure } from "../figure";
import { Rig } from "../rig";
import { elapsedMs, medians } from "../sampling";

async function lander(mode: "required" | "off"): Promise<() => Promise<number>> {
  const rig = await Rig.open();
  rig.settings({ sandbox: { mode } });
  await rig.startEngine();
  return () => elapsedMs(() => rig.landed(rig.add()));
}

export async function sandbox(): Promise<Figure[]> {
  const sides = { ours: await lander("required"), baseline: await lander("off") };
  const times = await medians({ warmUps: 1, rounds: 5 }, sides);
  return [{ title: "Time per landed task, sandbox on against off", unit: "ms", ...times }];
}
