// Runs the browser's driver for a drill. The application is the drill's own, so it needs no sandbox.
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { obstacleText } from "../core/refusal";
import type { RunResult } from "../gates/gate";
import type { Repository } from "../git/repository";
import {
  driverFile,
  saveCapture,
  type DriverInput,
  readCapture,
} from "../sessions/browser/driver-files";
import { allowedEnvironment } from "../sessions/host-environment";
import { digest } from "../system/fingerprint";

type Place = { folder: string; env: NodeJS.ProcessEnv; dist: string; signal?: AbortSignal };

/** Returns its output if it failed. A stopped driver shuts down its browser and its server. */
function runDriver(
  { env, dist, signal }: Place,
  cwd: string,
  ordersFile: string,
): Promise<string | null> {
  const own = { ...allowedEnvironment(env), PATH: env.PATH, ELECTRON_RUN_AS_NODE: "1" };
  return new Promise((resolve) => {
    const stop = (): void => void child.kill();
    const args = [driverFile(dist), ordersFile];
    const child = execFile(process.execPath, args, { cwd, env: own }, (error, out, err) => {
      signal?.removeEventListener("abort", stop);
      resolve(error && out + err);
    });
    signal?.addEventListener("abort", stop);
  });
}

/** Many drills share a trunk, which is driven once. */
export async function driveTree(
  place: Place,
  { git, root }: Repository,
  tree: string,
  orders: DriverInput,
): Promise<RunResult> {
  const folder = join(place.folder, `capture-${digest([tree, orders.plan])}`);
  const known = readCapture(folder);
  if (known) return { kind: "drive", capture: known };

  await git.run(["read-tree", "--reset", "-u", tree]);
  await git.run(["clean", "-ffdxq"]);
  await writeFile(`${folder}.json`, JSON.stringify(orders));
  place.signal?.throwIfAborted();
  const tail = await runDriver(place, root, `${folder}.json`);
  if (tail !== null) {
    const run = { check: "browser", command: orders.plan.start, how: "exited with code 1." };
    return { kind: "drive", failure: { ...run, couldNotRun: false, tail, hint: null } };
  }
  const capture = await saveCapture(root, folder);
  if ("because" in capture) throw new Error(obstacleText(capture));
  return { kind: "drive", capture };
}
