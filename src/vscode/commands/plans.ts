import { applyCommand } from "../state/apply-command";
import type { Uses } from "./services";

export async function submitPlan(services: Uses<"discussions" | "plans">): Promise<void> {
  const edited = await services.plans.submit(services.workspace.projects, ({ project, id }, plan) =>
    applyCommand(services, project, "editPlan", { id, plan }),
  );
  services.discussions.show(edited.project, edited.id);
}
