// Suggests a design rule when the operator rejects a visual change.
import type { Task } from "../../core/tasks/task";
import { clip, oneLine } from "../../core/text";
import { picturesNote } from "../runs/drive";
import type { StoreContext } from "../state/context";
import { logTaskEvent } from "../state/transitions";

export const MAX_RULE_CHARACTERS = 1000;

/** With no reason to go by, the rule names the change, for the operator to put in better words. */
function ruleFor({ title, build }: Task, reason: string | null): string {
  const built = build.report?.summary ?? "";
  return clip(oneLine(reason ?? `Avoid the look of "${title}". ${built}`), MAX_RULE_CHARACTERS);
}

/** Gives a sentence for the receipt, which is empty unless one of the changes was visual. */
export function suggestRule(
  context: StoreContext,
  tasks: readonly Task[],
  reason: string | null,
): string {
  const task = tasks.find(({ id }) => picturesNote(context.store, id) !== undefined);
  if (!task) return "";
  const rule = ruleFor(task, reason);
  const id = context.store.suggestions.addRule(task.id, rule);
  logTaskEvent(context, task, `Suggested a design rule: ${rule}`);
  return ` To make it a design rule, keep it on the scorecard, or run "millwright suggestions keep ${id}".`;
}
