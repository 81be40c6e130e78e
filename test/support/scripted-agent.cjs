// An agent for the `command` runner that asks the test what to do. Every session starts it anew,
// and as CommonJS with no stream consumers it starts a third faster.
const events = require("node:events");
const { readFileSync, writeFileSync } = require("node:fs");
const { connect } = require("node:net");

async function ask(turn) {
  const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2]) });
  socket.write(`${JSON.stringify(turn)}\n`);
  let answer = "";
  socket.setEncoding("utf8").on("data", (chunk) => (answer += chunk));
  await events.once(socket, "end");
  return JSON.parse(answer);
}

async function main() {
  const { env, pid, ppid } = process;
  const turn = { prompt: readFileSync(0, "utf8"), cwd: process.cwd(), env, pid, ppid };
  const { result, exitCode = 0, streamBytes = 0 } = await ask(turn);
  const chunk = `${"chatter ".repeat(127)}chatter\n`.repeat(64);
  for (let sent = 0; sent < streamBytes; sent += chunk.length) {
    await new Promise((resolve) => process.stdout.write(chunk, resolve));
  }
  if (result) writeFileSync(env.MILLWRIGHT_RESULT, JSON.stringify(result));
  process.exitCode = exitCode;
}

void main();
