import { spawnSync } from "node:child_process";
import { constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";

type Fifo = { reader: Socket; writer: number };

/**
 * A true pipe, where it matters and can be had. Node's own are sockets, which Linux will not open
 * again by name, so a script's `echo > /dev/stderr` would fail on them.
 */
export function openFifo(folder: string): Fifo | undefined {
  const path = join(folder, "output");
  if (process.platform !== "linux" || spawnSync("mkfifo", [path]).status !== 0) return undefined;
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  return { reader: new Socket({ fd, writable: false }), writer };
}
