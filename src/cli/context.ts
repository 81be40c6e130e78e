import { join } from "node:path";
import { demoContaining } from "../engine/demo/demo";
import { type Line, openLine } from "../engine/line";
import { projectAt } from "../engine/operator/projects";
import { defaultHomeRoot } from "../system/home";
import { installationAt } from "../system/installation";

/** This file runs as part of dist/bin/millwright.js. */
export const installation = installationAt(join(__dirname, "..", ".."));

export async function withLine<T>(work: (line: Line) => T | Promise<T>): Promise<T> {
  const operatorHome = defaultHomeRoot();
  const line = await openLine(
    demoContaining(operatorHome, process.cwd())?.homeRoot ?? operatorHome,
    installation,
  );
  try {
    return await work(line);
  } finally {
    line.close();
  }
}

/** Only a command that sets work going should record this shell's PATH for the project. */
export function withProject(
  work: (line: Line, projectId: number) => void | Promise<void>,
  recordsPath = false,
): Promise<void> {
  return withLine(async (line) =>
    work(line, (await projectAt(line, process.cwd(), recordsPath)).id),
  );
}
