import { closeSync, constants, openSync, watch, writeSync } from "node:fs";
import { join } from "node:path";
import { saysDiskIsFull } from "./disk";

/** Wakes every process that shares the home. The signal carries no data. */
export function raiseSignal(signalsFolder: string): void {
  try {
    // Emptying the file first would wake each listener twice, and make ext4 write to the disk.
    const flag = constants.O_WRONLY | constants.O_CREAT;
    const file = openSync(join(signalsFolder, "changed"), flag);
    try {
      writeSync(file, ".");
    } finally {
      closeSync(file);
    }
  } catch (error) {
    // The change itself is already made, and listeners still have their slow timer.
    if (!saysDiskIsFull(String(error))) throw error;
  }
}

/** Returns the function that stops listening. Listeners also keep a slow timer as a safety net. */
export function onSignal(signalsFolder: string, listener: () => void): () => void {
  const watcher = watch(signalsFolder, () => listener());
  watcher.on("error", () => watcher.close());
  return () => watcher.close();
}

/** Resolves at the next signal, or after a second without one. */
export function nextSignal(signalsFolder: string): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(finish, 1000);
    const stopListening = onSignal(signalsFolder, finish);
  });
}
