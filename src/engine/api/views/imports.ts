// What importing a file would do, for the operator to see first.
import type { PlannedTask } from "../../../core/plans/plan";
import { waitsIn } from "../../../core/plans/selection";
import { obstacleText } from "../../../core/refusal";
import { openOnto } from "../../filing/branches";
import { importOf, type Omission } from "../../filing/imports";
import { checkedList } from "../../filing/plans";
import type { HomeContext } from "../../state/context";
import { withoutKnownSecrets } from "../../state/secrets";
import { branchWarnings } from "../commands/add";
import { parsedInput } from "../commands/command";
import { importPlan } from "../commands/plans";
import type { CommandInput } from "../commands/table";

type ImportedTask = Pick<PlannedTask, "number" | "title" | "body" | "criteria" | "allow"> & {
  id: string | null;
  project: string | null;
  reads: string[];
  /** The numbers of the tasks in the file that it would wait for. */
  after: number[];
};

export type ImportPreview = {
  format: string;
  title: string;
  tasks: ImportedTask[];
  leftOut: Omission[];
  warnings: string[];
};

/** Throws a refusal if the file cannot be read. */
export function previewImport(
  homeContext: HomeContext,
  projectId: number,
  input: CommandInput<"importPlan">,
): ImportPreview {
  const scope = { ...homeContext, project: homeContext.store.projects.get(projectId) };
  const values = parsedInput(importPlan.input, withoutKnownSecrets(scope, input));
  const context = openOnto(homeContext, projectId, values.onto);
  const { plan, format } = checkedList(context, values.plan, values.folder);
  const { keys, fresh, leftOut, warnings, obstacle } = importOf(context, plan, values);
  const isFresh = new Set(fresh);
  const waitsOf = waitsIn(plan, (task) => isFresh.has(task) || keys.earlier.has(task));
  const tasks = fresh.map((task): ImportedTask => {
    const { number, id = null, title, body, criteria, allow, project = null, reads = [] } = task;
    const after = waitsOf(task).map((other) => other.number);
    return { number, id, title, body, after, criteria, allow, project, reads };
  });
  const tooMany = obstacle && fresh.length > 0 ? [obstacleText(obstacle)] : [];
  const all = [...warnings, ...tooMany, ...branchWarnings(context)];
  return { format, title: plan.title, tasks, leftOut, warnings: all };
}
