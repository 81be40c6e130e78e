// Fan-out over items. Each is a task of its own, so it flows on without waiting for the others.
import { basename, resolve } from "node:path";
import { bullets, section, sections } from "../../../core/markdown";
import { numbered } from "../../../core/tasks/dispatch";
import { park, withProgress } from "../../../core/tasks/moves";
import { isFinished, type Task } from "../../../core/tasks/task";
import { clip, listed, oneLine, plural } from "../../../core/text";
import { type Item, lastRound, MOST_ITEMS } from "../../../core/workflows/conclusion";
import { OPERATOR } from "../../../core/workflows/prompt";
import { barriersAfter, type Phase } from "../../../core/workflows/workflow";
import { treeAt } from "../../../git/trees";
import { fileTask, MOST_TITLE_CHARACTERS } from "../../filing/tasks";
import type { Line } from "../../state/context";
import { openSite, type Site, trunkTip, workflowOf } from "../../state/project-context";
import { type Halt, pending, ready, type Step } from "../../state/step";
import { moveTask } from "../../state/transitions";
import { goTo } from "./follow";
import { failRun } from "./limits";

const PROJECT_ITEM = /^project:\s*(.+)$/i;
const REWORD = "Amend the task, or send it a message.";
const NAME_ITEMS = 'Cancel it, and add it again with an "--item" for each part.';

export function itemsAreFinished({ store }: Line, { progress }: Task): boolean {
  return progress.itemTasks.every((id) => isFinished(store.tasks.get(id).state));
}

/** A first phase has the operator's items, or else trunk's top-level folders. */
async function itemsFor(site: Site, task: Task): Promise<Step<Item[]>> {
  const { given, phase, firstPhase } = task.progress;
  const latest = lastRound(site.store.conclusions.ofTask(task.id));
  const handed = latest.flatMap(({ output }) => output.items ?? []);
  if (phase !== firstPhase || handed.length > 0) return ready(handed);
  if (given.length > 0) return ready(given.map((title) => ({ title })));
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") return tip;
  const names = await treeAt(site.repository.git, tip.value).list("");
  const folders = names.filter((name) => name.endsWith("/") && !name.startsWith("."));
  return ready(folders.map((title) => ({ title })));
}

function specialistFault({ specialists }: Phase, items: Item[]): string | undefined {
  if (!specialists) return undefined;
  const { roles, least, most } = specialists;
  const stranger = items.find(({ specialist = "" }) => !roles.includes(specialist));
  const used = new Set(items.map(({ specialist }) => specialist)).size;
  if (stranger)
    return `"${clip(stranger.title, 80)}" was assigned to none of the specialists: ${roles.join(", ")}.`;
  if (used < least)
    return `The run used ${plural(used, "specialist")}, under its floor of ${least}.`;
  return items.length > most
    ? `The run would use ${items.length} specialists, over its ceiling of ${most}.`
    : undefined;
}

/** Only the operator can send an item to another project. */
function homeOf(site: Site, task: Task, { title }: Item): Site | undefined {
  const name = task.progress.given.includes(title) ? PROJECT_ITEM.exec(title)?.[1] : undefined;
  if (name === undefined) return site;
  const path = resolve(site.project.root, name);
  const project = site.store.projects
    .all()
    .find(({ root }) => root === path || basename(root) === name);
  return project && openSite(site, project.id);
}

function itemsFault(site: Site, task: Task, phase: Phase, items: Item[]): string | undefined {
  const homeless = items.filter((item) => !homeOf(site, task, item)).map(({ title }) => title);
  if (homeless.length > 0) return `No project that is set up here is ${listed(homeless)}.`;
  if (items.length > MOST_ITEMS)
    return `It has ${items.length} items, and the most is ${MOST_ITEMS}.`;
  return (
    specialistFault(phase, items) ??
    (items.length === 0 ? "It has no items to work on." : undefined)
  );
}

function awaiting(task: Task, itemTasks: number[]): Task {
  return park(withProgress(task, { itemTasks }), {
    because: `It waits for ${plural(itemTasks.length, "item")}: ${numbered(itemTasks.map((id) => ({ id })))}.`,
    next: "It goes on when each has finished. Cancel one to go on without it.",
    wake: { by: "items" },
  });
}

function scatter(site: Site, task: Task, phase: Phase, items: Item[]): Task {
  const fault = itemsFault(site, task, phase, items);
  const { workflow, priority, stream, progress } = task;
  if (fault)
    return failRun(site, task, fault, progress.phase === progress.firstPhase ? NAME_ITEMS : REWORD);
  const contract = site.store.tasks.contract(task.id);
  const notes = site.store.messages.ofTask(task.id).filter(({ from }) => from === OPERATOR);
  site.store.messages.markHeard(
    task.id,
    notes.map(({ id }) => id),
  );
  const filed = items.map((item) => {
    const title = clip(`${clip(task.title, 100)}: ${oneLine(item.title)}`, MOST_TITLE_CHARACTERS);
    const body = sections(
      contract.body,
      section("Later notes from the operator", bullets(notes.map(({ text }) => text))),
      section("Your part of it", sections(item.title, item.brief ?? "")),
    );
    const own = { parent: task.id, phase: progress.phase, item };
    // The task's criteria are about the whole, which no one item can meet.
    return fileTask(homeOf(site, task, item) ?? site, {
      title,
      body,
      allow: contract.allow,
      workflow,
      priority,
      stream,
      ...own,
    }).id;
  });
  return awaiting(task, filed);
}

function gather(site: Site, task: Task): Task {
  const { itemTasks, phase, warnings } = task.progress;
  if (!itemsAreFinished(site, task)) return awaiting(task, itemTasks);
  const items = itemTasks.map((id) => site.store.tasks.get(id));
  const done = items.filter(({ state }) => state === "done");
  const { phases } = workflowOf(site, task);
  const own = phases[phase] as Phase;
  const results = done.flatMap(({ progress }) => progress.item ?? []);
  const fault = done.length === 0 ? "None of its items finished." : specialistFault(own, results);
  if (fault) return failRun(site, task, fault, "Too many of its items were cancelled.");

  const missing = items
    .filter(({ state }) => state !== "done")
    .map(({ progress }) => progress.item?.title ?? "");
  const more = missing.length > 0 ? [`Cancelled, and left out: ${listed(missing)}.`] : [];
  const gathered = withProgress(task, { warnings: [...warnings, ...more], itemTasks: [] });
  return goTo(site, gathered, barriersAfter(phases, phase)[0] ?? "report");
}

/** The step of a task that stands at a phase which its items run. */
export async function runItems(site: Site, task: Task, phase: Phase): Promise<Halt> {
  if (task.progress.itemTasks.length > 0) {
    moveTask(site, task, (now) => gather(site, now), "Its items have finished.");
    return pending;
  }
  const items = await itemsFor(site, task);
  if (items.kind !== "ready") return items;
  moveTask(site, task, (now) => scatter(site, now, phase, items.value));
  return pending;
}
