import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** An event of the process, since a launcher and its bundle each have a copy of this module. */
const FLAGS_CHANGE = "millwright:flags-change";

export function beforeFlagsChange(listener: () => void): void {
  process.once(FLAGS_CHANGE, listener);
}

/**
 * For a process of our own that lives long and mostly waits: a small heap and no optimising
 * compiler. Call it after start-up, since V8 takes no cached code once its flags have changed.
 */
export function favourMemory(): void {
  (process as NodeJS.EventEmitter).emit(FLAGS_CHANGE);
  setFlagsFromString("--optimize-for-size --semi-space-growth-factor=1 --no-turbofan --no-maglev");
}

/** Long enough that a task's next step comes first, if it has one. */
const QUIET_MS = 2000;

let timer: NodeJS.Timeout | undefined;

/** Call it after any work. V8 collects only as a process allocates, so an idle one keeps its garbage. */
export function collectWhenQuiet(): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc()");
  }, QUIET_MS).unref();
}
