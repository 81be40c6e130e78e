// Fan-out over items. Each is a task of its own, so it flows on without waiting for the others.
import { bullets, section, sections } from "../../../core/markdown";
import { unlessRefused } from "../../../core/refusal";
import { numbered } from "../../../core/tasks/dispatch";
import { park, update } from "../../../core/tasks/moves";
import { isFinished, type Task } from "../../../core/tasks/task";
import { clip, listed, oneLine, plural } from "../../../core/text";
import { type Item, lastRound, MAX_ITEMS } from "../../../core/workflows/conclusion";
import { barriersAfter, type Phase } from "../../../core/workflows/workflow";
import { treeAt } from "../../../git/trees";
import type { Store } from "../../../store/store";
import { fileTask, MAX_TITLE_CHARACTERS } from "../../filing/tasks";
import { projectNamed } from "../../state/other-projects";
import {
  openProject,
  type ProjectContext,
  trunkTip,
  workflowOf,
} from "../../state/project-context";
import { type Halt, pending, ready, type Step } from "../../state/step";
import { moveTask } from "../../state/transitions";
import { failRun, goTo } from "./follow";

const PROJECT_ITEM = /^project:\s*(.+)$/i;
const REWORD = "Edit the task, or send it a message.";
const NAME_ITEMS = 'Cancel it, and add it again with an "--item" for each part.';

export function itemsAreFinished(store: Store, { progress }: Task): boolean {
  return progress.itemTasks.every((id) => isFinished(store.tasks.get(id).state));
}

/** A first phase has the operator's items, or else trunk's top-level folders. */
async function itemsFor(context: ProjectContext, task: Task): Promise<Step<Item[]>> {
  const { given, firstPhase } = task.origin;
  const latest = lastRound(context.store.conclusions.ofTask(task.id));
  const handed = latest.flatMap(({ output }) => output.items ?? []);
  if (task.progress.phase !== firstPhase || handed.length > 0) return ready(handed);
  if (given.length > 0) return ready(given.map((title) => ({ title })));
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") return tip;
  const names = await treeAt(context.repository.git, tip.value).list("");
  const folders = names.filter((name) => name.endsWith("/") && !name.startsWith("."));
  return ready(folders.map((title) => ({ title })));
}

function specialistFault({ specialists }: Phase, items: Item[]): string | undefined {
  if (!specialists) return undefined;
  const { roles, least, most } = specialists;
  const unassigned = items.find(({ specialist = "" }) => !roles.includes(specialist));
  const used = new Set(items.map(({ specialist }) => specialist)).size;
  if (unassigned)
    return `"${clip(unassigned.title, 80)}" was assigned to none of the specialists: ${roles.join(", ")}.`;
  if (used < least)
    return `The run used ${plural(used, "specialist")}, under its floor of ${least}.`;
  return items.length > most
    ? `The run would use ${items.length} specialists, over its ceiling of ${most}.`
    : undefined;
}

/** Only the operator can send an item to another project. */
function projectOfItem(
  context: ProjectContext,
  task: Task,
  { title }: Item,
): ProjectContext | undefined {
  const name = task.origin.given.includes(title) ? PROJECT_ITEM.exec(title)?.[1] : undefined;
  if (name === undefined) return context;
  const project = unlessRefused(() => projectNamed(context.store, name, context.project.root));
  return project && openProject(context, project.id);
}

function itemsFault(
  context: ProjectContext,
  task: Task,
  phase: Phase,
  items: Item[],
): string | undefined {
  const unplaced = items
    .filter((item) => !projectOfItem(context, task, item))
    .map(({ title }) => title);
  if (unplaced.length > 0) return `No project that is set up here is ${listed(unplaced)}.`;
  if (items.length > MAX_ITEMS)
    return `It has ${items.length} items, and the most is ${MAX_ITEMS}.`;
  return (
    specialistFault(phase, items) ??
    (items.length === 0 ? "It has no items to work on." : undefined)
  );
}

function awaiting(task: Task, itemTasks: number[]): Task {
  return park(update(task, { progress: { itemTasks } }), {
    because: `It waits for ${plural(itemTasks.length, "item")}: ${numbered(itemTasks.map((id) => ({ id })))}.`,
    next: "It goes on when each has finished. Cancel one to go on without it.",
    wake: { by: "items" },
  });
}

function fileItems(context: ProjectContext, task: Task, phase: Phase, items: Item[]): Task {
  const fault = itemsFault(context, task, phase, items);
  const { workflow, priority, stream, origin, progress } = task;
  const advice = progress.phase === origin.firstPhase ? NAME_ITEMS : REWORD;
  if (fault) return failRun(context.store, task, fault, advice);
  const contract = context.store.tasks.contract(task.id);
  const notes = context.store.messages.fromOperator(task.id);
  const noteIds = notes.map(({ id }) => id);
  context.store.messages.markHeard(task.id, noteIds);
  const filed = items.map((item) => {
    const title = clip(`${clip(task.title, 100)}: ${oneLine(item.title)}`, MAX_TITLE_CHARACTERS);
    const body = sections(
      contract.body,
      section("Later notes", bullets(notes.map(({ text }) => text))),
      section("Your part of it", sections(item.title, item.brief ?? "")),
    );
    const own = { parent: task.id, phase: progress.phase, item };
    // The task's criteria are about the whole, which no one item can meet.
    const filing = { title, body, allow: contract.allow, workflow, priority, stream, ...own };
    return fileTask(projectOfItem(context, task, item) ?? context, filing).id;
  });
  return awaiting(task, filed);
}

function gather(context: ProjectContext, task: Task): Task {
  const { itemTasks, phase, warnings } = task.progress;
  if (!itemsAreFinished(context.store, task)) return awaiting(task, itemTasks);
  const items = itemTasks.map((id) => context.store.tasks.get(id));
  const done = items.filter(({ state }) => state === "done");
  const { phases } = workflowOf(context, task);
  const own = phases[phase] as Phase;
  const results = done.flatMap(({ origin }) => origin.item ?? []);
  const fault = done.length === 0 ? "None of its items finished." : specialistFault(own, results);
  if (fault) return failRun(context.store, task, fault, "Too many of its items were cancelled.");

  const missing = items
    .filter(({ state }) => state !== "done")
    .map(({ origin }) => origin.item?.title ?? "");
  const more = missing.length > 0 ? [`Cancelled, and left out: ${listed(missing)}.`] : [];
  const gathered = update(task, { progress: { warnings: [...warnings, ...more], itemTasks: [] } });
  return goTo(context, gathered, barriersAfter(phases, phase)[0] ?? "report");
}

export async function runItems(context: ProjectContext, task: Task, phase: Phase): Promise<Halt> {
  if (task.progress.itemTasks.length > 0) {
    moveTask(context, task, (now) => gather(context, now), "Its items have finished.");
    return pending;
  }
  const items = await itemsFor(context, task);
  if (items.kind !== "ready") return items;
  moveTask(context, task, (now) => fileItems(context, now, phase, items.value));
  return pending;
}
