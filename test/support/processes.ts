import { existsSync, readFileSync } from "node:fs";

/** A process that has ended but is not yet reaped counts as gone. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
