// A thread is a session that its runner keeps, so that a later one can go on from it.
import * as z from "zod/mini";
import { sessionFiles } from "./folder";
import { readJson } from "./read-json";
import { runners } from "./runners/table";

const keptSpecSchema = z.object({
  env: z.record(z.string(), z.string()),
  work: z.object({ threadId: z.string() }),
});

/** The thread that a supervised session kept, and the environment that says where. */
export function threadOf(folder: string): { id: string; env: NodeJS.ProcessEnv } | undefined {
  const spec = readJson(sessionFiles(folder).spec, keptSpecSchema);
  return spec && { id: spec.work.threadId, env: spec.env };
}

export async function removeThreads(envs: NodeJS.ProcessEnv[], ids: string[]): Promise<void> {
  for (const runner of runners) await runner.threads?.remove(envs, ids);
}
