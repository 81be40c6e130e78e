// The refs that keep a task's unlanded work reachable.
import type { Task } from "../core/tasks/task";
import type { Git } from "./git";

const WORK_REFS = "refs/millwright/tasks";

type Owner = Pick<Task, "id" | "uid">;

export function workRef(task: Owner): string {
  return `${WORK_REFS}/${task.id}`;
}

export async function keepWork(git: Git, task: Owner, commit: string): Promise<void> {
  await git.run(["update-ref", workRef(task), commit]);
}

export async function keptWork(git: Git): Promise<string[]> {
  return git.lines(["for-each-ref", "--format=%(objectname)", WORK_REFS]);
}

export async function dropWork(git: Git, tasks: Owner[]): Promise<void> {
  const input = tasks.map((task) => `delete ${workRef(task)}\n`).join("");
  await git.run(["update-ref", "--stdin"], { input });
}
