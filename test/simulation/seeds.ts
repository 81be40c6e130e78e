// Runs seeds in worker processes. They are bundled, since a small process starts git much faster.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { bundleWorker } from "./bundle";
import type { Aim } from "./scenario";
import type { SeedRequest, SeedResult } from "./worker.main";

type Run = {
  first: number;
  count: number;
  workers?: number;
  shrink?: boolean;
  plugins?: Plugin[];
  /** The kind of scenario for a seed. By default it is any. */
  aimOf?: (seed: number) => Aim | undefined;
  /** Ends the run before its count. */
  isEnough?: () => boolean;
  onResult?: (result: SeedResult) => void;
};

export type Summary = { seeds: number; turns: number; tally: Record<string, number> };

const MEMORY_DISK = "/dev/shm";
const SEED_PATIENCE_MS = 300_000;
const STORY_LINES = 40;
/** A seed makes much short-lived garbage, which a larger young generation collects less often. */
const WORKER_FLAGS = ["--min-semi-space-size=64", "--max-semi-space-size=64"];

function ask(worker: ChildProcess, request: SeedRequest) {
  return new Promise<SeedResult>((resolve) => {
    const finish = (result: SeedResult) => {
      clearTimeout(timer);
      worker.off("message", finish).off("exit", giveUp);
      resolve(result);
    };
    const giveUp = () => {
      const failure = { message: "The worker hung or died." };
      finish({ ...request, turns: 0, tally: {}, story: [], failure });
    };
    const timer = setTimeout(giveUp, SEED_PATIENCE_MS);
    worker.on("message", finish).on("exit", giveUp).send(request);
  });
}

async function withWorker(program: string, work: (worker: ChildProcess) => Promise<void>) {
  const scratch = mkdtempSync(join(existsSync(MEMORY_DISK) ? MEMORY_DISK : tmpdir(), "mw-seeds-"));
  // Steps that wait for one result go on together. With one thread, their file work ends in order.
  const env = { TMPDIR: scratch, UV_THREADPOOL_SIZE: "1", TZ: "UTC" };
  const worker = fork(program, { execArgv: WORKER_FLAGS, env });
  const exited = once(worker, "exit");
  try {
    await work(worker);
  } finally {
    worker.kill();
    await exited;
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Stops at the first seed that fails. */
export async function runSeeds(run: Run): Promise<Summary & { failed?: SeedResult }> {
  const { first, count, workers = availableParallelism(), shrink = false } = run;
  const summary: Summary = { seeds: 0, turns: 0, tally: {} };
  let next = first;
  let failed: SeedResult | undefined;
  const work = async (worker: ChildProcess) => {
    while (!failed && next < first + count && !run.isEnough?.()) {
      const seed = next++;
      const result = await ask(worker, { seed, shrink, aim: run.aimOf?.(seed) });
      if (result.failure) failed ??= result;
      summary.seeds++;
      summary.turns += result.turns;
      for (const [kind, times] of Object.entries(result.tally)) {
        summary.tally[kind] = (summary.tally[kind] ?? 0) + times;
      }
      run.onResult?.(result);
    }
  };
  const { program, remove } = await bundleWorker(run.plugins ?? []);
  const length = Math.min(workers, count);
  await Promise.all(Array.from({ length }, () => withWorker(program, work))).finally(remove);
  return { ...summary, failed };
}

export function failureReport({ seed, aim, story, failure }: SeedResult) {
  const aimed = aim ? ` --aim '${JSON.stringify(aim)}'` : "";
  return [
    ...story.slice(-STORY_LINES),
    `Seed ${seed} failed. ${failure?.message}`,
    `Replay it: npm run test:simulation -- --replay ${seed}${aimed} [--shrink]`,
  ].join("\n");
}
