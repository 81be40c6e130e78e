// The activities on a worker's own task queue: receive a note, and return part of a log.
import { existsSync } from "node:fs";
import { activities, readSchema, tellSchema } from "../sessions/executors/temporal/protocol";
import { AGENT, AttemptFolder, LOG_BYTES_AT_ONCE } from "./attempt-folder";
import type { PollerOptions } from "./sdk";
import type { WorkerContext } from "./context";

export function deskActivities(worker: WorkerContext): PollerOptions["activities"] {
  return {
    async [activities.tell](input) {
      const { run, attempt, note } = tellSchema.parse(input);
      const folder = new AttemptFolder(worker, run, attempt);
      const isKnown = existsSync(folder.path);
      if (isKnown) folder.executor.say(AGENT, note);
      return isKnown;
    },
    async [activities.read](input) {
      const { run, attempt, from } = readSchema.parse(input);
      return new AttemptFolder(worker, run, attempt).read(from, LOG_BYTES_AT_ONCE);
    },
  };
}
