import { join } from "node:path";
import { demoContaining } from "../demo/location";
import { projectAt, viewAt } from "../engine/api/commands/projects";
import { type HomeContext, openHomeContext } from "../engine/state/context";
import { defaultHomeRoot } from "../system/home";
import { installationAt } from "../system/installation";

/** This file runs as part of dist/bin/millwright.js. */
export const installation = installationAt(join(__dirname, "..", ".."));

export function homeRoot(): string {
  const operatorHome = defaultHomeRoot();
  return demoContaining(operatorHome, process.cwd())?.homeRoot ?? operatorHome;
}

export async function withHome<T>(work: (context: HomeContext) => T | Promise<T>): Promise<T> {
  const context = await openHomeContext(homeRoot(), installation);
  try {
    return await work(context);
  } finally {
    context.close();
  }
}

/**
 * Runs `work` on the working directory's project. "reads" changes nothing in the store, "writes"
 * registers a new or moved project, and "recordsPath" also records this shell's PATH for it.
 */
export function withProject(
  work: (context: HomeContext, projectId: number) => void | Promise<void>,
  use: "reads" | "writes" | "recordsPath" = "reads",
): Promise<void> {
  return withHome(async (context) => {
    if (use !== "reads")
      return work(context, (await projectAt(context, process.cwd(), use === "recordsPath")).id);
    const view = await viewAt(context, process.cwd());
    return work(view.context, view.project.id);
  });
}
