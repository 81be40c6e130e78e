import * as vscode from "vscode";
import { costOfModels, drillProject } from "../../engine/drills/drill";
import { drillPage } from "../documents/drill-page";
import type { Project } from "../project";
import { inert } from "../text";
import type { Door } from "./door";

async function drill({ pages }: Door, project: Project, triesModels: boolean): Promise<void> {
  const report = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Drill", cancellable: true },
    (progress, cancellation) => {
      const stop = new AbortController();
      cancellation.onCancellationRequested(() => stop.abort());
      return drillProject(project.line, project.id, {
        triesModels,
        howToTryModels: '"Millwright: Drill the Models Too" states the cost and asks.',
        signal: stop.signal,
        onActivity: (activity) => progress.report({ message: inert(activity) }),
      });
    },
  );
  if (report) await pages.showDrill(project, drillPage(report));
}

export function drillGates(door: Door, project: Project): Promise<void> {
  return drill(door, project, false);
}

export async function drillModelsToo(door: Door, project: Project): Promise<void> {
  const detail = inert(costOfModels(project.line, project.id));
  const question = "Try your models in this drill?";
  const answer = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail },
    "Try the Models",
  );
  if (answer) await drill(door, project, true);
}
