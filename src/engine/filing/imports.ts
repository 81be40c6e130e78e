// What an import of a list would file, and what it leaves out. It changes nothing.
import { isDeepStrictEqual } from "node:util";
import { type LeftOut, MAX_PLAN_TASKS, type Plan, type PlannedTask } from "../../core/plans/plan";
import { selected, selectionOf } from "../../core/plans/selection";
import { type Obstacle, Refusal } from "../../core/refusal";
import { isFinished } from "../../core/tasks/task";
import { clip, listed, plural } from "../../core/text";
import type { ProjectContext } from "../state/project-context";
import { type ImportKeys, importKeys, type Source } from "./import-keys";
import { MAX_TITLE_CHARACTERS } from "./tasks";

export type ImportOptions = Source & {
  /** The numbers of the tasks to file, such as "3,5-9". */
  only?: string;
};

export type Omission = LeftOut & {
  /** "held" is a task that `only` can file, and "other" is no task. */
  kind: "done" | "filed" | "held" | "other";
  number: number | null;
};

export type Import = {
  keys: ImportKeys;
  fresh: PlannedTask[];
  leftOut: Omission[];
  warnings: string[];
  /** Why it cannot be filed as it is. */
  obstacle?: Obstacle;
};

export const TO_PLANNER =
  'have a planner read it, with "millwright add TITLE --workflow specification --body-file FILE"';

function omissionOf(task: PlannedTask, { earlier }: ImportKeys): Omission {
  const { line, number, title: text, heldBecause = "It was not chosen." } = task;
  const filed = earlier.get(task);
  if (task.isTicked) return { kind: "done", number, line, text, because: "It is done." };
  return filed
    ? { kind: "filed", number, line, text, because: `It was filed before, as #${filed.id}.` }
    : { kind: "held", number, line, text, because: heldBecause };
}

function warningsOf(plan: Plan, fresh: PlannedTask[], keys: ImportKeys): string[] {
  const reworded = [...keys.earlier].flatMap(([{ id, title, isTicked, within }, filed]) =>
    id === undefined ||
    isTicked ||
    within.includes(filed.title) ||
    filed.title.endsWith(clip(title, MAX_TITLE_CHARACTERS).replace(/^\S+/, ""))
      ? []
      : `${id} now reads "${title}". It was filed as #${filed.id}, which keeps its old words.`,
  );
  const isFresh = new Set(fresh);
  const absent = new Map(
    plan.tasks
      .filter((task) => !task.isTicked && !task.heldBecause)
      .filter((task) => !isFresh.has(task) && !keys.earlier.has(task))
      .map(({ number, title }) => [number, `"${title}"`]),
  );
  const unmet = fresh.flatMap(({ title, after, afterIds = [] }) => {
    const missing = [
      ...afterIds.filter((id) => !keys.withId(id)),
      ...(after ?? []).flatMap((number) => absent.get(number) ?? []),
    ];
    return missing.length === 0
      ? []
      : `"${title}" depends on ${listed(missing)}, which is not filed before it. It does not wait for that.`;
  });
  return [...reworded, ...unmet];
}

/** The open tasks whose description or criteria the list now has otherwise. */
function changeWarnings(
  { store }: Pick<ProjectContext, "store">,
  { earlier }: ImportKeys,
): string[] {
  return [...earlier].flatMap(([task, { id, state, title }]) => {
    const [first] = store.tasks.contracts(id);
    if (!first || task.isTicked || isFinished(state) || task.within.includes(title)) return [];
    const isSame =
      first.body.includes(task.body) && isDeepStrictEqual(first.criteria, task.criteria);
    return isSame
      ? []
      : `#${id} keeps its old description and criteria. Edit it, or cancel it and file this again.`;
  });
}

function obstacleTo(plan: Plan, fresh: PlannedTask[], leftOut: Omission[]): Obstacle | undefined {
  if (fresh.length > MAX_PLAN_TASKS)
    return {
      because: `It has ${fresh.length} new tasks, and an import files ${MAX_PLAN_TASKS} at most.`,
      next: `File a part, as with --only ${selectionOf(plan, fresh.slice(0, MAX_PLAN_TASKS))}. --dry-run lists the numbers.`,
    };
  if (fresh.length > 0 || leftOut.some(({ kind }) => kind === "filed")) return undefined;
  const done = leftOut.filter(({ kind }) => kind === "done").length;
  return {
    because: `It has no task to do: ${plural(done, "item")} done, and ${leftOut.length - done} more left out.`,
    next: `See why with --dry-run. Write each task as "- [ ] Title", or ${TO_PLANNER}.`,
  };
}

export function importOf(
  context: Pick<ProjectContext, "project" | "store">,
  plan: Plan,
  options: ImportOptions,
): Import {
  const { tasks: chosen, empty } = selected(plan, options.only);
  if (empty !== undefined) {
    const because = `No open task has the number ${empty}.`;
    throw new Refusal(because, "See the numbers with --dry-run. Nothing was filed.", "input");
  }
  const keys = importKeys(context, plan, options);
  const isFresh = (task: PlannedTask): boolean => chosen.has(task) && !keys.earlier.has(task);
  const fresh = plan.tasks.filter(isFresh);
  const leftOut = [
    ...plan.tasks.filter((task) => !isFresh(task)).map((task) => omissionOf(task, keys)),
    ...plan.leftOut.map((one): Omission => ({ kind: "other", number: null, ...one })),
  ].toSorted((a, b) => a.line - b.line);
  const warnings = [...warningsOf(plan, fresh, keys), ...changeWarnings(context, keys)];
  return { keys, fresh, leftOut, warnings, obstacle: obstacleTo(plan, fresh, leftOut) };
}
