type Sampler<T> = () => T | Promise<T>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** The sides take turns, so that a busy spell on the machine falls on both. */
export async function interleave<T>(
  rounds: number,
  sides: { ours: Sampler<T>; baseline: Sampler<T> },
): Promise<{ ours: T[]; baseline: T[] }> {
  const samples = { ours: [] as T[], baseline: [] as T[] };
  for (let round = 0; round < rounds; round++) {
    samples.baseline.push(await sides.baseline());
    samples.ours.push(await sides.ours());
  }
  return samples;
}

/** Each side's median, after rounds that only fill the pools and caches. */
export async function medians(
  { warmUps, rounds }: { warmUps: number; rounds: number },
  sides: { ours: Sampler<number>; baseline: Sampler<number> },
): Promise<{ ours: number; baseline: number }> {
  await interleave(warmUps, sides);
  const { ours, baseline } = await interleave(rounds, sides);
  return { ours: median(ours), baseline: median(baseline) };
}
