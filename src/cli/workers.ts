import { hostname } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { askWorkers, workersLines } from "../engine/api/views/workers";
import { defaultHomeRoot, openHome } from "../system/home";
import { serve } from "../worker/serve";
import { addView, integer, subcommand } from "./arguments";
import { installation, withHome } from "./context";
import { clockTime, print, printJson } from "./output";

const MAX_SLOTS = 256;

function slotCount(text: string): number {
  const slots = integer(text);
  if (slots >= 1 && slots <= MAX_SLOTS) return slots;
  throw new InvalidArgumentError(`Expected 1 to ${MAX_SLOTS}.`);
}

function workerName(text: string): string {
  if (/^[\w.-]{1,64}$/.test(text)) return text;
  throw new InvalidArgumentError("Expected up to 64 letters, digits, dots and dashes.");
}

function worker(options: { name?: string; slots?: number; sdk?: string }): Promise<void> {
  const [draining, leaving] = [new AbortController(), new AbortController()];
  for (const signal of ["SIGINT", "SIGTERM"])
    process.on(signal, () => (draining.signal.aborted ? leaving : draining).abort());
  const host = hostname().replaceAll(/[^\w.-]/g, "-");
  return serve({
    ...options,
    name: options.name ?? host.slice(0, 64),
    home: openHome(defaultHomeRoot()),
    installation,
    env: process.env,
    draining: draining.signal,
    leaving: leaving.signal,
    say: (text) => print(`${clockTime(Date.now())} ${text}`),
  });
}

function workers({ json }: { json?: boolean }): Promise<void> {
  return withHome(async (context) => {
    const view = await askWorkers(context);
    if (json) printJson(view);
    else print(workersLines(view).join("\n  "));
  });
}

export function addWorkerCommands(cli: Command): void {
  subcommand(cli, "worker", "run another machine's sessions here, from the executor's task queue")
    .option("--slots <n>", "sessions at once; the default is concurrency", slotCount)
    .option("--name <name>", "what the engine calls it; the default is the host's", workerName)
    .option("--sdk <folder>", "where @temporalio/worker is installed")
    .action(worker);
  addView(cli, "workers", "list the workers and their slots", workers);
}
