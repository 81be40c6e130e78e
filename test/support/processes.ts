import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process that has ended but is not yet reaped counts as gone. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The command lines of those that work in this folder. A browser overwrites its environment. */
export function processesIn(folder: string) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const isInside = /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
      const command = isInside && readFileSync(`/proc/${pid}/cmdline`, "utf8");
      return command ? { pid: Number(pid), command: command.replaceAll("\0", " ") } : [];
    } catch {
      return [];
    }
  });
}
