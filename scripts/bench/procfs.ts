// What Linux knows about a process.
import { readdirSync, readFileSync } from "node:fs";

/** `VmRSS` is the resident memory now, and `VmHWM` its peak. */
export function memoryMb(status: string, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(status)?.[1]) / 1024;
}

export function statusOf(pid: number): string {
  return readFileSync(`/proc/${pid}/status`, "utf8");
}

/** The fields of `stat` from the third on. The second is a name, which may hold spaces. */
function statOf(pid: number | string): number[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields.map(Number);
}

function parentOf(pid: string): number | undefined {
  try {
    return statOf(pid)[1];
  } catch {
    // It ended after the listing.
    return undefined;
  }
}

function childrenOf(pid: number): number[] {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return all.filter((other) => parentOf(other) === pid).map(Number);
}

export function liveChildren(pid: number): number {
  return childrenOf(pid).length;
}

export function descendantsOf(pid: number): number[] {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** Sockets, pipes and watchers count too. */
export function openFiles(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

/** Page faults of the children that have ended. Every child adds some, however short its life. */
export function faultsOfEndedChildren(pid: number): number {
  return statOf(pid)[8] ?? NaN;
}
