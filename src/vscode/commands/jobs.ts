import type { JobRef } from "../state/project";
import { pickRef } from "./choices";
import type { Door } from "./services";
import { steer } from "../state/outcome";

export async function runJob(door: Door, { project, job }: Partial<JobRef>): Promise<void> {
  const ref =
    project && job
      ? { project, job }
      : await pickRef("job", door.workspace.jobs, (one) => one.job.name);
  if (ref) steer(door, ref.project, "runJob", { name: ref.job.name });
}
