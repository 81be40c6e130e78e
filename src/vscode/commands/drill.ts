import { costOfModels, drillProject } from "../../drills/drill";
import { drillPage } from "../documents/drill-page";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import { confirmed } from "./choices";
import type { Services } from "./services";
import { inProgress } from "./progress";

async function drill({ pages }: Services, project: Project, triesModels: boolean): Promise<void> {
  const howToTryModels = '"Millwright: Drill the Models Too" states the cost and asks.';
  const report = await inProgress("Drill", (signal, onActivity) =>
    drillProject(project.context, project.id, { triesModels, howToTryModels, signal, onActivity }),
  );
  if (report) await pages.showReport("Millwright Drill", { drill: project.key }, drillPage(report));
}

export function drillGates(services: Services, project: Project): Promise<void> {
  return drill(services, project, false);
}

export async function drillModelsToo(services: Services, project: Project): Promise<void> {
  const detail = inert(costOfModels(project.context, project.id));
  if (await confirmed("Try your models in this drill?", detail, "Try the Models"))
    await drill(services, project, true);
}
