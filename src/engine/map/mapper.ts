// Builds the map in a child process, which exits after one job and so frees its memory.
import { fork } from "node:child_process";
import { join } from "node:path";
import { type Obstacle, Refusal } from "../../core/refusal";
import type { Git } from "../../git/git";
import type { Answer, Question } from "./answers";
import type { Update } from "./update";

export type Job = {
  file: string;
  dist: string;
  tree: string;
  /** Throw the map away first. */
  isAfresh: boolean;
  /** Nobody waits for it, so it gives way to other work. */
  isInBackground: boolean;
  question?: Question;
};

export type Done = { update: Update; answer?: Answer };
export type ToMapper = Job & Pick<Git, "cwd" | "env">;
export type FromMapper = Done | Obstacle;

const MAX_JOB_MS = 30 * 60_000;

/** Settles once the process has gone. It also ends by itself if this one does. */
export function runMapper({ cwd, env }: Git, job: Job, stop?: AbortSignal): Promise<Done> {
  return new Promise((resolve, reject) => {
    const child = fork(join(job.dist, "bin", "mapper.js"), {
      cwd: job.dist,
      env: { ELECTRON_RUN_AS_NODE: "1", SystemRoot: process.env.SystemRoot },
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const end = (): void => void child.kill("SIGKILL");
    const limit = setTimeout(end, MAX_JOB_MS).unref();
    stop?.addEventListener("abort", end);
    let reply: FromMapper | undefined;
    child.on("error", reject);
    child.on("message", (message: FromMapper) => {
      reply = message;
      end();
    });
    child.on("exit", (code, signal) => {
      clearTimeout(limit);
      if (!reply) reject(new Error(`The parser ended with ${signal ?? code}.`));
      else if ("because" in reply) reject(new Refusal(reply.because, reply.next));
      else resolve(reply);
    });
    child.send({ ...job, cwd, env } satisfies ToMapper);
  });
}
