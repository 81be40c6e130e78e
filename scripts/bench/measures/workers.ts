import { exchangeIn, TemporalServer, Worker } from "../../../test/support/temporal";
import { findTool, installCommand } from "../../tools.mjs";
import { agentScript } from "../agent";
import type { Figure } from "../figure";
import { Rig } from "../rig";
import { elapsedMs } from "../sampling";

const TASKS = 8;
/** Long enough that the waiting outweighs the work of five machines done on this one. */
const WAIT_SECONDS = 20;
/** The first task only proves trunk and opens the connections. */
const WAIT = `[ "$MILLWRIGHT_TASK" = 1 ] || sleep ${WAIT_SECONDS}`;

function required(tool: string): string {
  const path = findTool(tool);
  if (!path) throw new Error(`It needs ${tool}. Install it: ${installCommand(tool)}`);
  return path;
}

/** Only the number of workers differs between the two sides. */
async function tasksPerMinute({ address }: TemporalServer, count: number): Promise<number> {
  const rig = await Rig.open();
  const settings = {
    concurrency: TASKS,
    executor: { address, taskQueue: `bench-${count}`, remote: exchangeIn(rig.machine).path },
    channels: {
      script: { runner: "command", command: ["sh", "-c", agentScript({ first: WAIT })] },
    },
    models: { script: { channel: "script", id: "waiting" } },
  };
  rig.settings(settings);
  rig.repo.configure({ checks: { test: "true" }, checkConcurrency: 4 });
  const sdk = required("temporal-worker");
  const fleet = Array.from({ length: count }, (_, n) => new Worker(`w${n}`, sdk, settings));
  try {
    await Promise.all(fleet.map((worker) => worker.start(1)));
    await rig.startEngine();
    await rig.landed(rig.add());
    const tookMs = await elapsedMs(() =>
      rig.landed(...Array.from({ length: TASKS }, () => rig.add())),
    );
    return (TASKS * 60_000) / tookMs;
  } finally {
    await rig.close();
    for (const worker of fleet) await worker.close();
  }
}

export async function workers(): Promise<Figure[]> {
  const server = new TemporalServer(required("temporal"));
  try {
    await server.start();
    const baseline = await tasksPerMinute(server, 1);
    const ours = await tasksPerMinute(server, 4);
    const title = "Throughput of four workers against one";
    return [{ title, unit: "tasks/min", ours, baseline, target: { aboveRatio: 3 } }];
  } finally {
    await server.close();
  }
}
