// Serves an application from the sandbox. It runs twice: outside in a terminal, and then inside.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as http2 from "node:http2";
import { connect, createServer, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { messageOf, obstacleText } from "../../core/refusal";
import { removeTemp } from "../cleanup";
import { makeTempFolder, sessionFiles } from "../folder";
import { confine } from "../sandbox/confine";
import { openSession } from "../supervisor/session";
import type { AppSpec } from "./program";

// On Linux the sandbox has a loopback of its own. The browser's connections reach it as HTTP/2
// streams over one inherited pipe, so nothing inside gets a socket of this machine's or can open a
// connection outwards.

function join(one: Duplex, other: Duplex): void {
  one.on("error", () => other.destroy());
  other.on("error", () => one.destroy());
  one.pipe(other).pipe(one);
}

/** Outside the sandbox. It listens on loopback only. */
async function forwardPort(port: number, pipe: Duplex): Promise<void> {
  const settings = { enablePush: false };
  const session = http2.connect("http://app", { createConnection: () => pipe, settings });
  // The pipe breaks when the app ends, which its exit reports.
  session.on("error", () => {});
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    if (session.closed || session.destroyed) socket.destroy();
    else join(socket, session.request({ ":method": "POST" }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}

/** Inside the sandbox. Every stream goes to the app's port, on whichever loopback address it chose. */
function receivePort(port: number, pipe: Duplex): void {
  const server = http2.createServer().on("stream", (stream) => {
    stream.respond();
    join(stream, connect({ host: "localhost", port, autoSelectFamily: true, allowHalfOpen: true }));
  });
  server.emit("connection", pipe);
}

const TUNNEL_DESCRIPTOR = 3;

/** On macOS the sandbox shares this machine's loopback. */
const needsTunnel = process.platform === "linux";

async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code] = await once(child, "exit");
  return typeof code === "number" ? code : 1;
}

function runInside(command: string): Promise<number> {
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env;
  if (needsTunnel) receivePort(Number(inherited.PORT), new Socket({ fd: TUNNEL_DESCRIPTOR }));
  const env = { BROWSER: "none", ...inherited };
  return exitCodeOf(spawn("/bin/sh", ["-c", command], { env, stdio: "inherit" }));
}

async function runOutside(spec: AppSpec): Promise<number> {
  if (!spec.sandbox) throw new Error("The app was given no sandbox.");
  await removeTemp(spec.temp);
  makeTempFolder(spec.temp);
  const session = await openSession(sessionFiles(spec.temp), spec, {}, spec.temp, []);
  const inside = {
    file: process.execPath,
    args: [__filename, "inside", spec.work.command],
    env: { ...session.env, ELECTRON_RUN_AS_NODE: "1" },
  };
  const confined = await confine(inside, spec.sandbox, session);
  if ("because" in confined) throw new Error(obstacleText(confined));

  const { file, args, env } = confined.program;
  // Some dev servers stop when their input closes. The terminal's own is not theirs to use.
  const child = spawn(file, args, {
    cwd: spec.cwd,
    env,
    stdio: ["pipe", "inherit", "inherit", "pipe"],
  });
  if (needsTunnel) await forwardPort(Number(spec.env.PORT), child.stdio[3] as Duplex);
  return exitCodeOf(child);
}

// Both come from the same build as this program, so they need no schema.
const [side, command = ""] = process.argv.slice(2);
const run =
  side === "inside" ? runInside(command) : runOutside(JSON.parse(process.env.MILLWRIGHT_APP ?? ""));
run.then(
  (code) => process.exit(code),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
