// Starts the engine's git commands from one long-lived shell. Forking Node costs several times what
// such a command does. Git gets the same arguments, folder, environment and input either way.
import childProcess, { type SpawnOptions } from "node:child_process";
import { EventEmitter } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate as nextLoop } from "node:timers/promises";

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** For the rest of this process. Commands must come one at a time, as they share three files. */
export function startGitThroughShell() {
  const shell = childProcess.spawn("/bin/sh", { env: {}, stdio: ["pipe", "pipe", "inherit"] });
  const exitCodes = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const file = (stream: string) => join(tmpdir(), `git-${stream}`);
  const redirections = `<${quoted(file("in"))} >${quoted(file("out"))} 2>${quoted(file("err"))}`;

  async function run(words: string[], { cwd, env = {} }: SpawnOptions, input: Buffer | null) {
    const variables = Object.entries(env).map(([name, value = ""]) => `${name}=${quoted(value)}`);
    const command = [...variables, ...words.map(quoted)].join(" ");
    writeFileSync(file("in"), input ?? "");
    shell.stdin.write(`{ cd ${quoted(String(cwd))} && ${command}; } ${redirections}; echo $?\n`);
    return Number((await exitCodes.next()).value);
  }

  function spawn(program: string, args: string[], options: SpawnOptions) {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr });
    const play = async () => {
      // By then the caller has written all of the input.
      await nextLoop();
      const code = await run([program, ...args], options, stdin.read());
      await Promise.all([
        finished(stdout.end(readFileSync(file("out"))).resume()),
        finished(stderr.end(readFileSync(file("err"))).resume()),
      ]);
      child.emit("exit", code);
      child.emit("close", code);
    };
    void play();
    return child;
  }

  Object.assign(childProcess, { spawn });
}
