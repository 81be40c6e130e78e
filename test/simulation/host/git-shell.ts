// Starts git from one long-lived shell. Forking Node costs several times what such a command does.
// Git gets the same arguments, folder, environment and input either way.
import childProcess, { type SpawnOptions } from "node:child_process";
import { EventEmitter } from "node:events";
import { openSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";

type Options = Pick<SpawnOptions, "cwd" | "env"> & { input?: Buffer | string | null };

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
const file = (name: string) => join(tmpdir(), `shell-${name}`);

let pipes: { commands: number; codes: number };

/** Blocks until the command has ended. */
export function runInShell(words: string[], { cwd = ".", env = {}, input }: Options) {
  const variables = Object.entries(env).map(([name, value = ""]) => `${name}=${quoted(value)}`);
  const command = [...variables, ...words.map(quoted)].join(" ");
  if (input) writeFileSync(file("in"), input);
  const from = input ? quoted(file("in")) : "/dev/null";
  const redirections = `<${from} >${quoted(file("out"))} 2>${quoted(file("err"))}`;
  writeSync(
    pipes.commands,
    `{ cd ${quoted(String(cwd))} && ${command}; } ${redirections}; echo $?\n`,
  );
  const reply = Buffer.alloc(8);
  const length = readSync(pipes.codes, reply);
  if (length === 0) throw new Error("The shell that starts git has ended.");
  const code = Number(reply.toString("utf8", 0, length));
  return { code, stdout: readFileSync(file("out")), stderr: readFileSync(file("err")) };
}

function spawn(program: string, args: string[], options: SpawnOptions) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr });
  process.nextTick(() => child.emit("spawn"));
  // By then the caller has written all of the input.
  setImmediate(() => {
    const ended = runInShell([program, ...args], { ...options, input: stdin.read() });
    stdout.end(ended.stdout);
    stderr.end(ended.stderr);
    setImmediate(() => {
      child.emit("exit", ended.code);
      child.emit("close", ended.code);
    });
  });
  return child;
}

function spawnSync(program: string, args: string[], options: Options) {
  const { code, ...output } = runInShell([program, ...args], options);
  return { status: code, ...output };
}

/** For the rest of this process. The shell ends when this process does. */
export function startGitThroughShell() {
  const [commands, codes] = [file("commands"), file("codes")];
  childProcess.execFileSync("/usr/bin/mkfifo", [commands, codes]);
  const start = `exec /bin/sh <${quoted(commands)} >${quoted(codes)}`;
  childProcess.spawn("/bin/sh", ["-c", start], { env: {}, stdio: "ignore" });
  pipes = { commands: openSync(commands, "w"), codes: openSync(codes, "r") };
  Object.assign(childProcess, { spawn, spawnSync });
}
