import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { Plan } from "../../core/browser/plan";
import { spanText } from "../../core/time";
import { signalTree, TERMINATION_GRACE_MS } from "../../system/processes";
import { SOCKET_FILTER_VARIABLE } from "../sandbox/policy";
import { freePort } from "../supervisor/session";

const ASK_AGAIN_MS = 100;

export type Application = { port: number; origin: string; stop: () => Promise<void> };

/** Whether the application responds, with any status. A dev server may delay that while it compiles. */
function answers(origin: string, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const request = get(origin, { signal, agent: false }, (response) => {
      response.destroy();
      resolve(true);
    });
    request.on("error", () => resolve(false));
  });
}

/** What it prints becomes the session's output. It throws if the application never answers. */
export async function startApplication({ start, startTimeout }: Plan): Promise<Application> {
  const port = await freePort();
  const { [SOCKET_FILTER_VARIABLE]: filter, ...inherited } = process.env;
  // Some dev servers would open the operator's own browser.
  const env = { BROWSER: "none", ...inherited, PORT: String(port) };
  const isWindows = process.platform === "win32";
  const command = isWindows ? start.replaceAll("$PORT", String(port)) : start;
  const [file = "", ...args] = filter ? [filter, "/bin/sh", "-c", command] : [command];
  // Some also stop when their input closes, so it stays open.
  const child = spawn(file, args, {
    env,
    shell: !filter,
    detached: !isWindows,
    stdio: ["pipe", "inherit", "inherit"],
    windowsHide: true,
  });
  const exited = once(child, "exit").catch(() => {});
  const signal = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined) signalTree(child.pid, name);
  };
  const kill = (): void => signal("SIGKILL");
  process.on("exit", kill);
  const stop = async (): Promise<void> => {
    signal("SIGTERM");
    await Promise.race([exited, delay(TERMINATION_GRACE_MS)]);
    kill();
    process.off("exit", kill);
  };

  const origin = `http://localhost:${port}`;
  const timeout = AbortSignal.timeout(Math.ceil(startTimeout));
  while (!(await answers(origin, timeout))) {
    // A command may leave its server in the background, and exit with 0.
    const ending = child.exitCode || child.signalCode;
    if (ending) throw new Error(`"${start}" ended (${ending}) before it served anything.`);
    if (timeout.aborted) {
      const waited = spanText(startTimeout);
      throw new Error(`"${start}" did not answer on $PORT (${port}) within ${waited}.`);
    }
    await delay(ASK_AGAIN_MS);
  }
  return { port, origin, stop };
}
