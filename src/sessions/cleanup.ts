import { endMarkedProcesses } from "../system/processes";
import { remove } from "../system/remove";

/** The variable that carries a session's token into every one of its processes. */
export const SESSION_MARK = "MILLWRIGHT_SESSION";

export function endSessionProcesses(token: string): Promise<void> {
  return endMarkedProcesses(SESSION_MARK, token);
}

/** Never fails: a stray temporary folder is no reason to withhold an ending. */
export async function removeTemp(temp: string): Promise<void> {
  await remove(temp).catch(() => {});
}
