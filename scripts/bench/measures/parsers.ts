import { GCProfiler, getHeapStatistics } from "node:v8";
import type { Figure } from "../figure";
import { type Parser, parsers } from "../parser-inputs";
import { medians } from "../sampling";

const USUAL_SIZE = 24 * 1024;
const TIMES = 10;
/** Growth in step with the input gives 1, and with its square 10. The rest allows for noise. */
const TARGET = { ratio: 1.5 };

type Gauge = (work: () => void) => number;

/** The time that other programs take on a busy machine does not count. */
const processorMs: Gauge = (work) => {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
};

/** All that it allocates, which unlike a peak does not depend on when the collector runs. */
const allocatedKb: Gauge = (work) => {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  work();
  const kept = getHeapStatistics().used_heap_size - before;
  const freed = profiler
    .stop()
    .statistics.map(
      ({ beforeGC, afterGC }) =>
        beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize,
    );
  return freed.reduce((sum, bytes) => sum + bytes, kept) / 1024;
};

async function worstShape(
  parser: Parser,
  gauge: Gauge,
): Promise<{ shape: string; ours: number; baseline: number }> {
  const results = [];
  for (const [shape, make] of Object.entries(parser.shapes)) {
    const large = make(TIMES * USUAL_SIZE);
    const usual = Array.from({ length: TIMES }, () => make(USUAL_SIZE));
    const sides = {
      ours: () => gauge(() => parser.parse(large)),
      baseline: () => gauge(() => usual.map((text) => parser.parse(text))),
    };
    results.push({ shape, ...(await medians({ warmUps: 2, rounds: 7 }, sides)) });
  }
  return results.reduce((a, b) => (a.ours / a.baseline >= b.ours / b.baseline ? a : b));
}

export async function parsing(): Promise<Figure[]> {
  const gauges = [
    ["time", "ms", processorMs],
    ["memory", "KB", allocatedKb],
  ] as const;
  const figures: Figure[] = [];
  for (const parser of parsers) {
    for (const [what, unit, gauge] of gauges) {
      const { shape, ...amounts } = await worstShape(parser, gauge);
      const title = `${parser.title} at 10×: ${what} (${shape})`;
      figures.push({ title, unit, ...amounts, target: TARGET });
    }
  }
  return figures;
}
