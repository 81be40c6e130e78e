// On a full disk a task waits, with its work kept, and goes on once there is room.
import { messageOf, type Obstacle } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { type Wait, withRetry } from "../../core/tasks/wait";
import { clip, oneLine } from "../../core/text";
import { isDiskFull, saysDiskIsFull } from "../../system/disk";
import type { Home } from "../../system/home";
import { whenFilesChange } from "./project-context";
import { type Halt, waitFor } from "./step";

const NEXT = "Free some space. It then goes on by itself, with its work kept.";
/** Only the end of the output is searched. Earlier text may merely mention disks. */
const TAIL_CHARACTERS = 500;

export function fullDiskWait(cause: unknown): Wait {
  const because = `The disk is full. ${clip(oneLine(messageOf(cause)), 300)}`;
  return { because, next: NEXT, wake: whenFilesChange([]) };
}

/** Undefined while there is room. */
export function fullDiskObstacle({ state, sessions, worktrees }: Home): Obstacle | undefined {
  const full = [state, sessions, worktrees].find(isDiskFull);
  return full === undefined ? undefined : { because: `The disk is full at ${full}.`, next: NEXT };
}

export function haltOnFullHome(home: Home): Halt | undefined {
  const obstacle = fullDiskObstacle(home);
  return obstacle && waitFor(withRetry({ ...obstacle, wake: whenFilesChange([]) }));
}

/** A failure that a full disk has caused does not count against the task. */
export function allowingForFullDisk(home: Home, halt: Halt): Halt {
  if (halt.kind !== "failure") return halt;
  const { because, detail } = halt;
  if (!saysDiskIsFull(`${because} ${detail?.slice(-TAIL_CHARACTERS)}`))
    return haltOnFullHome(home) ?? halt;
  return waitFor(withRetry({ ...fullDiskWait(because), detail }));
}

/** Its session has ended, and there is no room to record what it did. Such a wait has no timer. */
export function awaitsDiskSpace({ wait }: Task): boolean {
  return wait?.next === NEXT && wait.retryAtMs === undefined;
}
