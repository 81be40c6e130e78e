// An agent for the `command` runner that asks the test what to do.
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";

const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2]) });
const { env, pid, ppid } = process;
const turn = { prompt: readFileSync(0, "utf8"), cwd: process.cwd(), env, pid, ppid };
socket.write(`${JSON.stringify(turn)}\n`);

const { result, exitCode = 0, streamBytes = 0 } = JSON.parse(await text(socket));
const chunk = `${"chatter ".repeat(127)}chatter\n`.repeat(64);
for (let sent = 0; sent < streamBytes; sent += chunk.length) {
  await new Promise((resolve) => process.stdout.write(chunk, resolve));
}
if (result) writeFileSync(env.MILLWRIGHT_RESULT, JSON.stringify(result));
process.exitCode = exitCode;
