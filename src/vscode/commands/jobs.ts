import { applyCommand } from "../state/apply-command";
import type { JobRef } from "../state/project";
import type { WindowContext } from "../state/workspace";
import { pickRef } from "./pickers";

export async function runJob(
  services: WindowContext,
  { project, job }: Partial<JobRef>,
): Promise<void> {
  const ref =
    project && job
      ? { project, job }
      : await pickRef("job", services.workspace.jobs, (one) => one.job.name);
  if (ref) applyCommand(services, ref.project, "runJob", { name: ref.job.name });
}
