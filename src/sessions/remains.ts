import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { endMarkedProcesses } from "../system/processes";

/** The variable that carries a session's token into every one of its processes. */
export const SESSION_MARK = "MILLWRIGHT_SESSION";

export function endSessionProcesses(token: string): Promise<void> {
  return endMarkedProcesses(SESSION_MARK, token);
}

/** Never fails: a stray temporary folder is no reason to withhold an ending. */
export async function removeTemp(temp: string): Promise<void> {
  const remove = (): Promise<void> => rm(temp, { recursive: true, force: true });
  await remove()
    // Some tools, Go among them, leave read-only folders behind.
    .catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", temp]).then(remove))
    .catch(() => {});
}
