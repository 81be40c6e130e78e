import * as vscode from "vscode";
import { stateWords } from "../../core/tasks/state-words";
import { type VetoImpact, vetoImpactOf } from "../../engine/api/views/veto-impact";
import { applyCommand } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import { inert, NO_REASON, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";

const MAX_LISTED = 8;
const REWORK = "Revert and Rework";
const REVERT_ONLY = "Revert Only";

function vetoImpactText(impact: readonly VetoImpact[]): string {
  if (impact.length === 0) return "No later work depends on it.";
  const lines = impact
    .slice(0, MAX_LISTED)
    .map((task) => inert(`${inert(taskName(task), 80)} ${stateWords(task)}. ${task.because}`));
  const rest = impact.length > MAX_LISTED ? [`And ${impact.length - MAX_LISTED} more.`] : [];
  return ["Later work depends on it:", ...lines, ...rest].join("\n");
}

export async function undo(services: WindowContext, { project, task }: TaskRef): Promise<void> {
  const name = inert(taskName(task), 80);
  const reason = await vscode.window.showInputBox({
    title: `Undo ${name}`,
    placeHolder: "What was wrong with it? (optional)",
    prompt: "The revert's commit and the rework's builder get this.",
    ignoreFocusOut: true,
  });
  if (reason === undefined) return;
  const how = "A revert goes through the merge queue, and is never forced.";
  const detail = `${vetoImpactText(vetoImpactOf(project.context.store, [task.id]))}\n\n${how}`;
  const choice = await vscode.window.showWarningMessage(
    `Undo ${name}?`,
    { modal: true, detail },
    REWORK,
    REVERT_ONLY,
  );
  if (!choice) return;
  const input = { id: task.id, reason: reason.trim() || NO_REASON, rework: choice === REWORK };
  applyCommand(services, project, "undo", input);
}
