import type { Task } from "./task";

export type Filterable = Pick<Task, "id" | "title" | "workflow" | "state" | "stream">;

/** Each word must be in the task, in any letter case. A word such as "#12" is that task alone. */
export function taskFilter(text: string): (task: Filterable) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ id, title, workflow, state, stream }) => {
    const all = `${id} ${title} ${workflow} ${state} ${stream ?? ""}`.toLowerCase();
    return words.every((word) => (/^#\d+$/.test(word) ? word === `#${id}` : all.includes(word)));
  };
}
