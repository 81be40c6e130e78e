// Serves an application from the sandbox. It runs twice: outside in a terminal, and then inside.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { messageOf, obstacleText } from "../../core/refusal";
import { removeTemp } from "../cleanup";
import { makeTempFolder, sessionFiles } from "../folder";
import { confine } from "../sandbox/confine";
import { forwardPorts, receivePorts, TUNNEL_DESCRIPTOR } from "../sandbox/tunnel";
import { openSession } from "../supervisor/session";
import type { AppSpec } from "./program";

/** On macOS the sandbox shares this machine's loopback. */
const needsTunnel = process.platform === "linux";

async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code] = await once(child, "exit");
  return typeof code === "number" ? code : 1;
}

function runInside(command: string): Promise<number> {
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env;
  if (needsTunnel) receivePorts();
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
  const port = Number(spec.env.PORT);
  const pipe = child.stdio[TUNNEL_DESCRIPTOR] as Duplex;
  if (needsTunnel) await forwardPorts(pipe, [{ inside: port, outside: port }]);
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
