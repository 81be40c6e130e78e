import { watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { saysDiskIsFull } from "./disk";

/** Tells every process that shares the home to look again. It carries no facts. */
export function raiseSignal(signalsFolder: string): void {
  try {
    writeFileSync(join(signalsFolder, "changed"), ".");
  } catch (error) {
    // What it tells of is done, and listeners still have their slow timer.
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
