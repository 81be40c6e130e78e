import { join } from "node:path";
import { demoContaining } from "../demo/demo";
import { type Line, openLine } from "../engine/state/context";
import { projectAt, viewAt } from "../engine/api/commands/projects";
import { defaultHomeRoot } from "../system/home";
import { installationAt } from "../system/installation";

/** This file runs as part of dist/bin/millwright.js. */
export const installation = installationAt(join(__dirname, "..", ".."));

export function homeRoot(): string {
  const operatorHome = defaultHomeRoot();
  return demoContaining(operatorHome, process.cwd())?.homeRoot ?? operatorHome;
}

export async function withLine<T>(work: (line: Line) => T | Promise<T>): Promise<T> {
  const line = await openLine(homeRoot(), installation);
  try {
    return await work(line);
  } finally {
    line.close();
  }
}

/**
 * A command that only reads registers no project and follows no move. Only one that starts work
 * records this shell's PATH for the project.
 */
export function withProject(
  work: (line: Line, projectId: number) => void | Promise<void>,
  use: "reads" | "writes" | "startsWork" = "reads",
): Promise<void> {
  return withLine(async (line) => {
    if (use !== "reads")
      return work(line, (await projectAt(line, process.cwd(), use === "startsWork")).id);
    const view = await viewAt(line, process.cwd());
    return work(view.line, view.project.id);
  });
}
