// Runs the project's tests once, from inside the prover, and reads what came of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { freemem } from "node:os";
import { delimiter, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { foldersAbove } from "../../core/paths";
import { passingTests, testResults } from "../../core/test-results/read";
import { causeOf, type TestResult } from "../../core/test-results/result";
import { clip, clipStart } from "../../core/text";
import { signalTree } from "../../system/processes";
import { reportFiles, resultsInFiles } from "./junit";
import type { Orders, Run, Step } from "./orders";

/** `passed` is null if no known runner said. */
export type Ended = { run: Run; passed: number | null; output: string; ms: number };

const MAX_OUTPUT_CHARACTERS = 8_000_000;
/** How long a process that a test left behind may keep its output open. */
const LAST_OUTPUT_MS = 200;
const MIN_RUNAWAY_BYTES = 2 * 2 ** 30;
const LOOK_AT_MEMORY_EVERY_MS = 200;
const ONLY_COVERAGE = /coverage.*(threshold|not reached|less than|not met)/i;

function environment(folder: string): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const programs = foldersAbove(`${folder}/.`).map((one) => resolve(one, "node_modules", ".bin"));
  return {
    ...env,
    // A package manager would have put these there for its script.
    PATH: [...programs, env.PATH].join(delimiter),
    PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} -rfEp`,
  };
}

type Exit = { code: number | null | "timedOut"; output: string };

/** A fault can make a loop endless that fills the memory, long before its time is up. */
function watchMemory(onShortage: () => void): NodeJS.Timeout {
  const atFirst = freemem();
  const floor = Math.min(atFirst / 2, atFirst - MIN_RUNAWAY_BYTES);
  return setInterval(() => freemem() < floor && onShortage(), LOOK_AT_MEMORY_EVERY_MS);
}

async function runStep(
  { folder, command }: Step,
  limitMs: number,
  isFaulty: boolean,
): Promise<Exit> {
  const isWindows = process.platform === "win32";
  const text = isWindows
    ? command.replaceAll(/\s*\n\s*/g, " && ")
    : `exec 2>&1; set -e; ${command}`;
  const child = spawn(text, {
    shell: true,
    cwd: resolve(folder),
    env: environment(folder),
    stdio: ["ignore", "pipe", "pipe"],
    detached: !isWindows,
  });
  let [output, isCutOff] = ["", false];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      output += chunk;
      if (output.length > 2 * MAX_OUTPUT_CHARACTERS) output = output.slice(-MAX_OUTPUT_CHARACTERS);
    });
  }
  const end = (): void => {
    if (child.pid !== undefined) signalTree(child.pid, "SIGKILL");
  };
  const cutOff = (): void => {
    isCutOff = true;
    end();
  };
  const timers = [setTimeout(cutOff, limitMs), ...(isFaulty ? [watchMemory(cutOff)] : [])];
  const stopTimers = (): void => timers.forEach(clearTimeout);
  child.once("exit", () => {
    stopTimers();
    // A server that a test left running would hold its port against the next run.
    if (!isWindows) end();
    setTimeout(
      () => [child.stdout, child.stderr].map((one) => one.destroy()),
      LAST_OUTPUT_MS,
    ).unref();
  });
  const [code] = await once(child, "close").finally(stopTimers);
  return { code: isCutOff ? "timedOut" : code, output: stripVTControlCharacters(output) };
}

function failedRun(
  tests: TestResult[],
  output: string,
  own: Orders["ownTests"],
  crashCounts: boolean,
): Run {
  const failures = tests.flatMap((test) => (test.outcome === "failed" ? test : []));
  if (failures.length === 0) {
    if (ONLY_COVERAGE.test(output)) return { outcome: "passed" };
    // A plain script names no test. Where a runner's tests passed, what failed is some other tool.
    const cause = tests.length === 0 ? causeOf(clipStart(output, 20_000)) : "load";
    return {
      outcome: "failed",
      cause,
      test: null,
      isEvidence: cause === "assertion" && own.length > 0,
    };
  }
  const judged = failures.map(({ name, cause }) => {
    const matching = own.filter(({ pattern }) => new RegExp(pattern).test(name));
    const isEvidence =
      cause === "assertion"
        ? matching.length > 0
        : crashCounts && cause === "error" && matching.some(({ asserts }) => asserts);
    return { outcome: "failed" as const, cause, test: clip(name, 200), isEvidence };
  });
  const rank = ({ isEvidence, cause }: (typeof judged)[number]): number =>
    Number(isEvidence) * 4 +
    Number(cause !== "load") +
    Number(cause === "assertion" || cause === "error");
  return judged.reduce((best, one) => (rank(one) > rank(best) ? one : best));
}

/** `crashCounts` on the old code, where a crash may be the very bug that the change mends. */
export async function runTests(
  steps: Step[],
  {
    ownTests,
    limitMs,
    crashCounts = false,
    isFaulty = false,
  }: Pick<Orders, "ownTests"> & { limitMs: number; crashCounts?: boolean; isFaulty?: boolean },
): Promise<Ended> {
  const [startMs, earlier] = [performance.now(), new Map(reportFiles("."))];
  let [output, last]: [string, Exit] = ["", { code: 0, output: "" }];
  for (const step of steps) {
    last = await runStep(step, Math.max(1, startMs + limitMs - performance.now()), isFaulty);
    output += `${last.output}\n`;
    if (last.code !== 0) break;
  }
  const written = reportFiles(".").flatMap(([path, atMs]) =>
    earlier.get(path) === atMs ? [] : path,
  );
  const reported = resultsInFiles(written);
  const passedInFiles = reported.filter(({ outcome }) => outcome === "passed").length;
  const passed = reported.length > 0 ? passedInFiles : passingTests(output);
  const ended = { passed, output, ms: performance.now() - startMs };
  if (last.code === 0) return { ...ended, run: { outcome: "passed" } };
  if (last.code === "timedOut") return { ...ended, run: { outcome: "timedOut" } };
  const printed = testResults(output);
  const tests = printed.some(({ outcome }) => outcome === "failed")
    ? printed
    : [...printed, ...reported];
  return { ...ended, run: failedRun(tests, last.output, ownTests, crashCounts) };
}
