// Parsing runs in a process of its own. It stalls no editor there, and unlike a thread's, all of
// its memory goes when it ends.
import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import type { Report, Survey } from "./report";

export type Job = Omit<Survey, "before" | "after"> & { beforeId: string; afterId: string };

export type Question = { side: "before" | "after" } & (
  | { wants: "paths" }
  | { wants: "list"; folder: string }
  | { wants: "read"; paths: readonly string[] }
);

export type ToInspector =
  { kind: "job"; job: Job } | { kind: "answer"; number: number; answer: unknown };

export type FromInspector =
  | { kind: "question"; number: number; question: Question }
  | { kind: "report"; report: Report }
  | { kind: "fault"; because: string };

/** Long enough for the next check of a batch, and too short to cost an idle engine anything. */
const KEEP_IDLE_MS = 2000;
const MAX_JOB_MINUTES = 5;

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

function answerTo(survey: Survey, question: Question): Promise<unknown> {
  const tree = survey[question.side];
  if (question.wants === "paths") return tree.paths();
  return question.wants === "list" ? tree.list(question.folder) : tree.read(question.paths);
}

function converse(child: ChildProcess, survey: Survey): Promise<Report> {
  const { before, after, ...job } = survey;
  const tell = (message: ToInspector): void => void child.send(message);
  return new Promise((resolve, reject) => {
    const fail = (how: string): void => reject(new Error(`The parser ${how}`));
    const giveUp = (): void => fail(`took over ${MAX_JOB_MINUTES} minutes.`);
    timer = setTimeout(giveUp, MAX_JOB_MINUTES * 60_000);
    child.removeAllListeners("error").on("error", reject);
    child
      .removeAllListeners("exit")
      .on("exit", (code, signal) => fail(`ended with ${signal ?? code}.`));
    child.removeAllListeners("message").on("message", (message: FromInspector) => {
      if (message.kind === "report") return resolve(message.report);
      if (message.kind === "fault") return fail(`failed: ${message.because}`);
      const { number, question } = message;
      answerTo(survey, question).then((answer) => tell({ kind: "answer", number, answer }), reject);
    });
    tell({ kind: "job", job: { ...job, beforeId: before.id, afterId: after.id } });
  });
}

async function run(survey: Survey): Promise<Report> {
  clearTimeout(timer);
  if (!inspector?.connected) inspector = start(survey.dist);
  // While there is a job, its timer keeps this process alive.
  inspector.unref();
  inspector.channel?.unref();
  try {
    const report = await converse(inspector, survey);
    clearTimeout(timer);
    timer = setTimeout(end, KEEP_IDLE_MS).unref();
    return report;
  } catch (error) {
    // It may still be waiting for an answer.
    end();
    throw error;
  }
}

export function inspected(survey: Survey): Promise<Report> {
  const report = queue.then(() => run(survey));
  queue = report.catch(() => undefined);
  return report;
}
