// Parsing runs in a thread of its own. It stalls no editor there, and its memory goes when it ends.
import { join } from "node:path";
import { Worker } from "node:worker_threads";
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

const KEEP_IDLE_MS = 10_000;
const MOST_JOB_MS = 5 * 60_000;

let thread: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

function end(): void {
  void thread?.terminate();
  thread = undefined;
}

function answerTo(survey: Survey, question: Question): Promise<unknown> {
  const tree = survey[question.side];
  if (question.wants === "paths") return tree.paths();
  return question.wants === "list" ? tree.list(question.folder) : tree.read(question.paths);
}

function converse(worker: Worker, survey: Survey, signal: AbortSignal): Promise<Report> {
  const { before, after, files, rules, dist } = survey;
  const tell = (message: ToInspector): void => worker.postMessage(message);
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () =>
      reject(new Error("Reading the change took over five minutes.")),
    );
    worker.removeAllListeners("error").on("error", reject);
    worker.removeAllListeners("message").on("message", (message: FromInspector) => {
      if (message.kind === "report") return resolve(message.report);
      if (message.kind === "fault") return reject(new Error(message.because));
      const { number, question } = message;
      answerTo(survey, question).then((answer) => tell({ kind: "answer", number, answer }), reject);
    });
    tell({ kind: "job", job: { files, rules, dist, beforeId: before.id, afterId: after.id } });
  });
}

async function run(survey: Survey): Promise<Report> {
  clearTimeout(idleTimer);
  const worker = (thread ??= new Worker(join(survey.dist, "bin", "inspector.js"), {
    execArgv: [],
  }));
  worker.ref();
  try {
    const report = await converse(worker, survey, AbortSignal.timeout(MOST_JOB_MS));
    worker.unref();
    idleTimer = setTimeout(end, KEEP_IDLE_MS).unref();
    return report;
  } catch (error) {
    // It may still wait for an answer, or remember a read that failed.
    end();
    throw error;
  }
}

export function inspected(survey: Survey): Promise<Report> {
  const report = queue.then(() => run(survey));
  queue = report.catch(() => undefined);
  return report;
}
