import { rmSync } from "node:fs";
import { Refusal } from "../core/refusal";
import { createDemo, WATCHING_PACE_MS } from "../engine/demo/demo";
import { openLine } from "../engine/line";
import { projectAt } from "../engine/operator/projects";
import { listTasks } from "../engine/views/tasks";
import { defaultHomeRoot } from "../system/home";
import { installation } from "./context";
import { print } from "./output";
import { runEngine } from "./run";
import { printRow } from "./tasks";

const TERMINAL_PACE_MS = 150;

export async function demo({ prepare }: { prepare?: boolean }): Promise<void> {
  const made = await createDemo(
    defaultHomeRoot(),
    installation,
    prepare ? WATCHING_PACE_MS : TERMINAL_PACE_MS,
  );
  if (prepare) return print(made.projectFolder);

  print("A sample project with three tasks. The engine, git and the checks are real.");
  print("The builder and the reviewer are scripted: no model is called and nothing is billed.\n");
  const line = await openLine(made.homeRoot, installation);
  const project = await projectAt(line, made.projectFolder);
  await runEngine(line, true);
  const tasks = listTasks(line, project.id);
  line.close();

  print("");
  for (const task of tasks) printRow(task);
  if (tasks.some(({ state }) => state !== "done")) {
    throw new Refusal(
      "The demo did not land all its tasks.",
      `Run "millwright doctor" in ${made.projectFolder}.`,
    );
  }
  rmSync(made.root, { recursive: true, force: true });
  print('\nAll landed. To use it on your own repository, run "millwright init" there.');
}
