import { costOfModels, drillProject } from "../../drills/drill";
import { drillPage } from "../documents/report-pages";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import { confirmed } from "./pickers";
import { inProgress } from "./progress";
import type { Uses } from "./services";

export async function drill(
  { reports }: Uses<"reports">,
  project: Project,
  triesModels = false,
): Promise<void> {
  const howToTryModels = '"Drill the Models Too", under More Commands, states the cost and asks.';
  const report = await inProgress("Drill", (signal, onActivity) =>
    drillProject(project.context, project.id, { triesModels, howToTryModels, signal, onActivity }),
  );
  if (report) await reports.show("Millwright Drill", { drill: project.key }, drillPage(report));
}

export async function drillModelsToo(services: Uses<"reports">, project: Project): Promise<void> {
  const detail = inert(costOfModels(project.context, project.id));
  if (await confirmed("Try your models in this drill?", detail, "Try the Models"))
    await drill(services, project, true);
}
