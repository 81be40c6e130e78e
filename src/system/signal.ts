import { watch, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Tells every process that shares the home to look again. It carries no facts. */
export function raiseSignal(signalsFolder: string): void {
  writeFileSync(join(signalsFolder, "changed"), ".");
}

/** Returns the function that stops listening. Listeners also keep a slow timer as a safety net. */
export function onSignal(signalsFolder: string, listener: () => void): () => void {
  const watcher = watch(signalsFolder, () => listener());
  watcher.on("error", () => watcher.close());
  return () => watcher.close();
}
