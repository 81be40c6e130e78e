import type { Task } from "./task";
import { clip, oneLine, printable } from "../text";

/** The task's number, for people. It is not unique across homes or stores. */
export const TASK_TRAILER = "Millwright-Task";
export const ID_TRAILER = "Millwright-Id";

const MAX_BODY_CHARACTERS = 4000;

export function commitMessage(
  task: Pick<Task, "id" | "uid" | "title" | "build">,
  model = task.build.builtBy?.model ?? null,
): string {
  const { report } = task.build;
  const gaps = (report?.notVerified ?? []).map((gap) => `- ${oneLine(gap)}`);
  const prose = [report?.summary ?? "", gaps.length > 0 ? `Not verified:\n${gaps.join("\n")}` : ""];
  // An agent's words must not pass for a trailer or cut the real ones off, so such lines are indented.
  const body = printable(prose.join("\n\n").trim()).replaceAll(/^(?=Millwright-|. -+ >8)/gim, "  ");
  const trailers = [
    `${TASK_TRAILER}: ${task.id}`,
    `Millwright-Model: ${clip(oneLine(model ?? "unknown"), 100)}`,
    `${ID_TRAILER}: ${task.uid}`,
  ].join("\n");
  const paragraphs = [task.title, clip(body, MAX_BODY_CHARACTERS), trailers];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
