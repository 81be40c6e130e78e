// A full disk is nobody's failure: the task waits, with its work kept, and goes on once there is room.
import { withRetry } from "../core/tasks/wait";
import { clip, oneLine } from "../core/text";
import { isDiskFull, saysDiskIsFull } from "../system/disk";
import type { Line } from "./line";
import { whenFilesChange } from "./site";
import { type Halt, waitFor } from "./step";

export function waitForRoom(because: string, detail?: string): Halt {
  const next = "Free some space. It then goes on by itself, with its work kept.";
  return waitFor(withRetry({ because, next, detail, wake: whenFilesChange([]) }));
}

/** Undefined while the home and the task's repository have room. */
export function fullDiskHalt({ home, store }: Line, projectId: number): Halt | undefined {
  const { gitDir } = store.projects.get(projectId);
  const full = [home.state, home.sessions, home.worktrees, gitDir].find(isDiskFull);
  return full === undefined ? undefined : waitForRoom(`The disk is full under ${full}.`);
}

/** A setback that a full disk has caused does not count against the task. */
export function allowingForFullDisk(line: Line, projectId: number, halt: Halt): Halt {
  if (halt.kind !== "setback") return halt;
  if (!saysDiskIsFull(`${halt.because} ${halt.detail ?? ""}`))
    return fullDiskHalt(line, projectId) ?? halt;
  return waitForRoom(`The disk is full. ${clip(oneLine(halt.because), 300)}`, halt.detail);
}
