import type { JobRef } from "../state/project";
import { pickRef } from "./choices";
import type { Services } from "./services";
import { steer } from "../state/outcome";

export async function runJob(services: Services, { project, job }: Partial<JobRef>): Promise<void> {
  const ref =
    project && job
      ? { project, job }
      : await pickRef("job", services.workspace.jobs, (one) => one.job.name);
  if (ref) steer(services, ref.project, "runJob", { name: ref.job.name });
}
