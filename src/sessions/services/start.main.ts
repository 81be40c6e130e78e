// Runs before a command, where that command runs. It starts the services, and prints the shell lines that
// point the command at them. With `receive` it is the inner end of the tunnel in `beside.ts`.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { variablesAt } from "../../core/services/service";
import { receivePorts } from "../sandbox/tunnel";
import { freePort } from "../supervisor/session";
import type { PlannedService } from "./plan";
import { exporting, type StartOrder } from "./prelude";
import {
  awaitReady,
  type Fault,
  isListening,
  missingProgram,
  prepareData,
  type Server,
  spawnServer,
} from "./server";

/** Zero if there is none. */
function numberIn(file: string): number {
  return existsSync(file) ? Number(readFileSync(file, "utf8")) : 0;
}

/** On the machine's own loopback the usual port is the operator's. A session keeps the one it first got. */
async function portOf(service: PlannedService, order: StartOrder): Promise<number> {
  if (order.hasOwnLoopback) return service.port;
  const file = join(order.stateFolder, `${service.name}.port`);
  const port = numberIn(file) || (await freePort());
  writeFileSync(file, String(port));
  return port;
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Where the loopback is shared, a server outlives the command and serves the session's next one. */
async function start(server: Server, order: StartOrder): Promise<number | undefined> {
  if (order.hasOwnLoopback) return spawnServer(server, true);
  const file = join(order.stateFolder, `${server.service.name}.pid`);
  if (!isAlive(numberIn(file)) && !(await isListening(server.port)))
    writeFileSync(file, String(spawnServer(server, false)));
  return undefined;
}

/** The sandbox kills what is left in it, and a server that is killed may lose its last writes. */
function stoppingOnExit(pids: number[]): string {
  const stop = `for pid in ${pids.join(" ")}; do for try in $(seq 200); do kill $pid || break; sleep 0.01; done; done`;
  return `trap '(${stop}) 2>/dev/null || true' EXIT`;
}

async function startAll(order: StartOrder): Promise<Fault[]> {
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env;
  const placed = await Promise.all(
    order.services.map(async (service) => ({ service, port: await portOf(service, order) })),
  );
  const variables: Record<string, string> = {};
  for (const { service, port } of placed) Object.assign(variables, variablesAt(service, port));
  console.log(exporting(variables).join("\n"));

  const faults: Fault[] = [];
  const pids: number[] = [];
  const servers = placed
    .filter(({ service }) => !order.skipped?.includes(service.name))
    .map(({ service, port }): Server => {
      const data = join(order.dataFolder, service.name);
      const own = {
        SERVICE_PORT: String(port),
        SERVICE_DATA: data,
        SERVICE_PROGRAM: service.program,
      };
      return {
        service,
        port,
        data,
        env: { ...inherited, ...variables, ...own },
      };
    });
  // In the config's order, since one may need another.
  for (const server of servers) {
    const missing = missingProgram(server);
    const pid = missing ? undefined : await start(server, order);
    if (pid !== undefined) pids.unshift(pid);
    const fault = missing ?? (await awaitReady(server));
    if (fault) faults.push(fault);
  }
  if (pids.length > 0) console.log(stoppingOnExit(pids));
  for (const server of servers) {
    const fault = faults.length === 0 && (await prepareData(server));
    if (fault) faults.push(fault);
  }
  return faults;
}

const [job, given = ""] = process.argv.slice(2);
if (job === "receive") {
  receivePorts();
  writeFileSync(given, "");
} else {
  // It comes from the same build as this program, so it needs no schema.
  void startAll(JSON.parse(Buffer.from(given, "base64url").toString())).then((faults) => {
    for (const { text } of faults) console.error(text);
    process.exitCode = faults[0]?.code ?? 0;
  });
}
