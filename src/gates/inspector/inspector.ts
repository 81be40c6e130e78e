// Parsing runs in a process of its own. It stalls no editor there, and unlike a thread's, all of
// its memory goes when it ends.
import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import type { Tree } from "../../core/changes/tree";
import type { jobs } from "./jobs";

type Jobs = typeof jobs;

/** What every job is given. */
type Subject = { before: Tree; after: Tree; dist: string };

export type Job = { name: keyof Jobs; beforeId: string; afterId: string; given: object };

export class TookTooLong extends Error {}

export type Question = { side: "before" | "after" } & (
  | { wants: "paths" }
  | { wants: "list"; folder: string }
  | { wants: "read"; paths: readonly string[] }
);

export type ToInspector =
  { kind: "job"; job: Job } | { kind: "answer"; number: number; answer: unknown };

export type FromInspector =
  | { kind: "question"; number: number; question: Question }
  | { kind: "report"; report: unknown }
  | { kind: "fault"; because: string };

/** Long enough for the next check of a batch, and too short to cost an idle engine anything. */
const KEEP_IDLE_MS = 2000;
const MAX_JOB_MS = 300_000;

let inspector: ChildProcess | undefined;
let timer: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** It ends by itself if this process does. */
function start(dist: string): ChildProcess {
  return fork(join(dist, "bin", "inspector.js"), {
    cwd: dist,
    env: { ELECTRON_RUN_AS_NODE: "1", SystemRoot: process.env.SystemRoot },
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    // The Ctrl+C that stops an engine must not make a check fail.
    detached: process.platform !== "win32",
  });
}

function end(): void {
  clearTimeout(timer);
  inspector?.kill("SIGKILL");
  inspector = undefined;
}

function answerTo(subject: Subject, question: Question): Promise<unknown> {
  const tree = subject[question.side];
  if (question.wants === "paths") return tree.paths();
  return question.wants === "list" ? tree.list(question.folder) : tree.read(question.paths);
}

type Request = { name: keyof Jobs; subject: Subject; limitMs: number };

function converse(child: ChildProcess, { name, subject, limitMs }: Request): Promise<unknown> {
  const { before, after, ...given } = subject;
  const tell = (message: ToInspector): void => void child.send(message);
  return new Promise((resolve, reject) => {
    const fail = (how: string): void => reject(new Error(`The parser ${how}`));
    const giveUp = (): void => reject(new TookTooLong(`The parser took over ${limitMs / 1000} s.`));
    timer = setTimeout(giveUp, limitMs);
    child.removeAllListeners("error").on("error", reject);
    child
      .removeAllListeners("exit")
      .on("exit", (code, signal) => fail(`ended with ${signal ?? code}.`));
    child.removeAllListeners("message").on("message", (message: FromInspector) => {
      if (message.kind === "report") return resolve(message.report);
      if (message.kind === "fault") return fail(`failed: ${message.because}`);
      const { number, question } = message;
      answerTo(subject, question).then(
        (answer) => tell({ kind: "answer", number, answer }),
        reject,
      );
    });
    tell({ kind: "job", job: { name, given, beforeId: before.id, afterId: after.id } });
  });
}

async function run(request: Request): Promise<unknown> {
  clearTimeout(timer);
  if (!inspector?.connected) inspector = start(request.subject.dist);
  // While there is a job, its timer keeps this process alive.
  inspector.unref();
  inspector.channel?.unref();
  try {
    const report = await converse(inspector, request);
    clearTimeout(timer);
    timer = setTimeout(end, KEEP_IDLE_MS).unref();
    return report;
  } catch (error) {
    // It may still be waiting for an answer.
    end();
    throw error;
  }
}

export function inspected<Name extends keyof Jobs>(
  name: Name,
  subject: Parameters<Jobs[Name]>[0],
  limitMs = MAX_JOB_MS,
): ReturnType<Jobs[Name]> {
  const report = queue.then(() => run({ name, subject, limitMs }));
  queue = report.catch(() => undefined);
  return report as ReturnType<Jobs[Name]>;
}
