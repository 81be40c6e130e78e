// Services for an agent that makes a new sandbox for each command. They run for its whole session in one
// more sandbox under the same rules, and their ports are bridged into each command's.
import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { quote } from "shell-quote";
import type { Obstacle } from "../../core/refusal";
import { variablesAt } from "../../core/services/service";
import { confine } from "../sandbox/confine";
import { forwardPorts, TUNNEL_DESCRIPTOR } from "../sandbox/tunnel";
import type { Bridge, Confinement } from "../spec";
import { freePort, type Session } from "../supervisor/session";
import type { ServicePlan } from "./plan";
import { exporting } from "./prelude";

/** `prelude` is for each of the agent's commands. */
export type Beside = { bridges: Bridge[]; prelude: string[] };

/** The servers ask for no password, and this machine's loopback is open to all its users. */
function isOwnUsers({ remotePort = 0, localPort = 0 }: Socket): boolean {
  const [from, to] = [remotePort, localPort].map((port) => port.toString(16).padStart(4, "0"));
  const row = new RegExp(`:${from} \\w+:${to}(?: +\\S+){4} +(\\d+)`, "i");
  return Number(row.exec(readFileSync("/proc/net/tcp", "utf8"))?.[1]) === process.getuid?.();
}

/** It does not wait for them: the agent's first command does, under the session's limits. */
export async function startBeside(
  { services }: ServicePlan,
  confinement: Confinement,
  session: Session,
): Promise<Beside | Obstacle> {
  const { spec, secretNames } = session;
  const [ready, faults] = [join(spec.temp, "services.ready"), join(spec.temp, "services.log")];
  for (const file of [ready, faults]) rmSync(file, { force: true, recursive: true });
  const open = Object.entries(session.env).filter(([name]) => !secretNames.includes(name));
  const receiver = {
    file: "/usr/bin/env",
    args: [
      "ELECTRON_RUN_AS_NODE=1",
      process.execPath,
      join(__dirname, "services.js"),
      "receive",
      ready,
    ],
    env: Object.fromEntries(open),
  };
  const confined = await confine(receiver, confinement, session);
  if ("because" in confined) return confined;

  const { file, args, env } = confined.program;
  const log = openSync(faults, "wx");
  const child = spawn(file, args, { cwd: spec.cwd, env, stdio: ["ignore", log, log, "pipe"] });
  closeSync(log);
  const bridges = await Promise.all(
    services.map(async ({ port }) => ({ inside: port, outside: await freePort() })),
  );
  await forwardPorts(child.stdio[TUNNEL_DESCRIPTOR] as Duplex, bridges, isOwnUsers);

  const deadlineMs = services.reduce((sum, { timeoutMs }) => sum + timeoutMs, Date.now());
  const isOver = `test -e ${quote([ready])} || test "$(date +%s)" -gt ${Math.ceil(deadlineMs / 1000)}`;
  const prelude = [
    ...services.flatMap((service) => exporting(variablesAt(service, service.port))),
    `until ${isOver}; do sleep 0.05; done`,
    `cat ${quote([faults])} >&2`,
  ];
  return { bridges, prelude };
}
