import { costOfModels, drillProject } from "../../drills/drill";
import { drillPage } from "../documents/drill-page";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import { confirmed } from "./choices";
import type { Door } from "./services";
import { inProgress } from "./progress";

async function drill({ pages }: Door, project: Project, triesModels: boolean): Promise<void> {
  const howToTryModels = '"Millwright: Drill the Models Too" states the cost and asks.';
  const report = await inProgress("Drill", (signal, onActivity) =>
    drillProject(project.line, project.id, { triesModels, howToTryModels, signal, onActivity }),
  );
  if (report) await pages.showReport("Millwright Drill", { drill: project.key }, drillPage(report));
}

export function drillGates(door: Door, project: Project): Promise<void> {
  return drill(door, project, false);
}

export async function drillModelsToo(door: Door, project: Project): Promise<void> {
  const detail = inert(costOfModels(project.line, project.id));
  if (await confirmed("Try your models in this drill?", detail, "Try the Models"))
    await drill(door, project, true);
}
