// Scripts the agents of a test. Each is a real process under a real supervisor.
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Files, writeFiles } from "./machine";

export type Turn = {
  role: string;
  task: number;
  round: number;
  prompt: string;
  cwd: string;
  env: Record<string, string>;
  pid: number;
  ppid: number;
};
export type Reply = { result?: object; exitCode?: number; streamBytes?: number };
export type Script = (turn: Turn) => Reply | Promise<Reply>;

export const done = (summary = "Did it."): Reply => ({
  result: { output: { status: "done", summary }, costUsd: 0.25 },
});
export const escalate = (summary: string): Reply => ({
  result: { output: { status: "escalate", summary }, costUsd: 0.25 },
});
export const approve = (): Reply => ({
  result: { output: { verdict: "APPROVED", findings: [] }, costUsd: 0.05 },
});
export const revise = (problem: string): Reply => ({
  result: {
    output: { verdict: "REVISE", findings: [{ path: "a.txt", line: 1, problem }] },
    costUsd: 0.05,
  },
});

export const gives = (output: object): Reply => ({ result: { output, costUsd: 0.05 } });

export const writes =
  (files: Files, reply = done()): Script =>
  (turn) => {
    writeFiles(turn.cwd, files);
    return reply;
  };

/** One script per session, in order. The last serves all that follow. */
export function inTurn(...scripts: Script[]): Script {
  return (turn) => (scripts.length > 1 ? scripts.shift()! : scripts[0])(turn);
}

/** Holds a session open until the test lets it go. */
export function held(script: Script, before?: Script) {
  let arrive: (turn: Turn) => void;
  let release: () => void;
  const reached = new Promise<Turn>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const waits: Script = async (turn) => {
    await before?.(turn);
    arrive(turn);
    await released;
    return script(turn);
  };
  return Object.assign(waits, { reached, release: () => release() });
}

export async function startScriptedAgents() {
  const turns: Turn[] = [];
  const scripts = new Map<
    string,
    { build?: Script; review?: Script; roles?: Record<string, Script> }
  >();
  const cast: Record<string, Script> = {};
  const faults: unknown[] = [];

  async function answer(message: string): Promise<Reply> {
    const { env, ...rest } = JSON.parse(message);
    const turn = {
      ...rest,
      env,
      role: env.MILLWRIGHT_ROLE,
      task: Number(env.MILLWRIGHT_TASK),
      round: Number(env.MILLWRIGHT_ROUND),
    };
    turns.push(turn);
    const title = new RegExp(`^# Task ${turn.task}: (.*)$`, "m").exec(turn.prompt)![1];
    const {
      build = writes({ [`task-${turn.task}.txt`]: title }),
      review = approve,
      roles,
    } = scripts.get(title) ?? {};
    const usual = { builder: build, architect: () => ({ exitCode: 1 }) }[turn.role] ?? review;
    return (roles?.[turn.role] ?? cast[turn.role] ?? usual)(turn);
  }

  const server = createServer((socket) => {
    createInterface({ input: socket })
      .on("error", () => {})
      .once("line", (message) => {
        answer(message).then(
          (reply) => socket.end(JSON.stringify(reply)),
          (error) => faults.push(error) && socket.destroy(),
        );
      });
    server.on("stopping", () => socket.destroy());
  });
  await once(server.setMaxListeners(0).listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as { port: number };
  return {
    command: [process.execPath, join(__dirname, "scripted-agent.cjs"), String(port)],
    port,
    turns,
    scripts,
    /** By role, for the tasks that the engine files and titles itself. */
    cast,
    /** What scripts threw, assertions included. */
    faults,
    close: () => server.close().emit("stopping"),
  };
}
