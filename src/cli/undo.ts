import { Refusal } from "../core/refusal";
import { stateWords } from "../core/tasks/state-words";
import { operate } from "../engine/api/commands/table";
import { showTask } from "../engine/api/views/tasks";
import { vetoImpactOf } from "../engine/api/views/veto-impact";
import type { HomeContext } from "../engine/state/context";
import { printVetoImpact } from "./ballots";
import { withProject } from "./context";
import { mentionIdleEngine } from "./operator-commands";
import { print } from "./output";

type Flags = { reason?: string; rework: boolean; dryRun?: boolean };

const noReason = new Refusal(
  "An undo needs a reason.",
  "Add --reason TEXT, or look first with --dry-run.",
  "input",
);

export function undo(id: number, { reason, rework, dryRun }: Flags): Promise<void> {
  const work = (context: HomeContext, projectId: number): void => {
    const task = showTask(context, projectId, id);
    // Read before the undo, or the revert and rework tasks would be listed as dependent work.
    const impact = vetoImpactOf(context.store, [id]);
    if (dryRun) {
      if (task.state !== "done") print(`#${id} ${stateWords(task)}, so there is nothing to undo.`);
      if (task.undoneBy !== null) print(`#${id} is already undone by #${task.undoneBy}.`);
    } else {
      if (reason === undefined) throw noReason;
      print(operate(context, projectId, "undo", { id, reason, rework }).said);
    }
    print(impact.length > 0 ? `Later work depends on #${id}:` : `No later work depends on #${id}.`);
    printVetoImpact(impact, "  ");
    if (!dryRun) mentionIdleEngine(context);
  };
  return withProject(work, dryRun ? "reads" : "writes");
}
