import { setFlagsFromString } from "node:v8";

/**
 * For a process of our own that lives long and mostly waits: a small heap and no optimising
 * compiler. Call it after start-up, since V8 takes no cached code once its flags have changed.
 */
export function favourMemory(): void {
  setFlagsFromString("--optimize-for-size --semi-space-growth-factor=1 --no-turbofan --no-maglev");
}
