// Prompts for a command's missing arguments and for confirmation.
import * as vscode from "vscode";
import { criterionFault } from "../../core/contract";
import { Refusal } from "../../core/refusal";
import type { QueueItem } from "../../engine/api/views/queue";
import { type Action, allows } from "../queue/actions";
import { askToChoose } from "../state/apply-command";
import type { Project, TaskRef } from "../state/project";
import { inputBox, pickMany, pickOne } from "../state/prompts";
import { inert, standing, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";

/** Undefined if the operator backs out. With one candidate there is nothing to ask. */
export async function pickUnlessAlone<T extends vscode.QuickPickItem>(
  items: T[],
  placeHolder: string,
): Promise<T | undefined> {
  return items.length === 1 ? items[0] : pickOne(items, { placeHolder });
}

export async function confirmed(
  question: string,
  detail: string | undefined,
  answer: string,
): Promise<boolean> {
  return (await askToChoose(question, detail, answer)) === answer;
}

export async function pickFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Refusal("No folder is open.", "Open a git repository.");
  const items = folders.map((folder) => ({ label: inert(folder.name), folder }));
  return (await pickUnlessAlone(items, "Which folder?"))?.folder;
}

async function offerSetUp(): Promise<void> {
  const text = "Millwright is not set up here yet.";
  if (await vscode.window.showInformationMessage(text, "Set Up This Project")) {
    await vscode.commands.executeCommand("millwright.setUp");
  }
}

export async function pickProject(
  { workspace }: WindowContext,
  fits: (project: Project) => boolean = () => true,
): Promise<Project | undefined> {
  await workspace.scan();
  if (workspace.refusal) throw workspace.refusal;
  const { projects } = workspace;
  if (projects.length === 0) return void offerSetUp();
  const items = (projects.some(fits) ? projects.filter(fits) : projects).map((project) => ({
    label: inert(project.name),
    description: inert(project.root),
    project,
  }));
  return (await pickUnlessAlone(items, "Which project?"))?.project;
}

/** Asks which item is meant, for a command that was run from the palette. */
export async function pickRef<Ref extends { project: Project }>(
  noun: string,
  refs: Ref[],
  labelOf: (ref: Ref) => string,
): Promise<Ref | undefined> {
  const items = refs.map((ref) => ({
    label: inert(labelOf(ref)),
    description: inert(ref.project.name),
    ref,
  }));
  if (items.length === 0)
    return void vscode.window.showInformationMessage(`There is no ${noun} to choose.`);
  return (await pickOne(items, { placeHolder: `Which ${noun}?` }))?.ref;
}

function taskItem(task: QueueItem): vscode.QuickPickItem {
  return {
    label: inert(taskName(task)),
    description: inert(standing(task)),
    detail: task.reason === null ? undefined : inert(task.reason),
  };
}

/** `purpose` completes "Choose a task to …". Even a lone candidate is shown, to be confirmed. */
export async function pickTask(
  { workspace }: WindowContext,
  action: Action,
  purpose: string,
): Promise<TaskRef | undefined> {
  if (workspace.refusal) throw workspace.refusal;
  const items = workspace.projects.flatMap((project) => {
    const heading = { label: inert(project.name), kind: vscode.QuickPickItemKind.Separator };
    const tasks = project.tasks
      .filter((ref) => allows(ref, action))
      .map((ref) => ({ ...taskItem(ref.task), ref }));
    const hasHeading = tasks.length > 0 && workspace.projects.length > 1;
    return hasHeading ? [{ ...heading, ref: undefined }, ...tasks] : tasks;
  });
  if (items.length === 0) {
    return void vscode.window.showInformationMessage(`There is no task to ${purpose}.`);
  }
  const options = { placeHolder: `Choose a task to ${purpose}`, matchOnDescription: true };
  return (await pickOne(items, options))?.ref;
}

export async function askPriority(now: number): Promise<number | undefined> {
  const answer = await inputBox({
    title: "Priority",
    prompt: "Higher goes first. The default is 0.",
    value: String(now),
    validateInput: (text) => (/^\s*-?\d{1,9}\s*$/.test(text) ? undefined : "Type a whole number."),
  });
  return answer === undefined ? undefined : Number(answer);
}

/** Returns the list with the one at `at` added, rewritten or, if it was emptied, removed. */
export async function askCriterion(criteria: string[], at: number): Promise<string[]> {
  const answer = await inputBox({
    title: "Acceptance Criterion",
    placeHolder: "What must be true when it is done?",
    prompt:
      'Prose, "exists: PATH", "present: TEXT in GLOB", "absent: /RE/ in GLOB" or "run: COMMAND".',
    value: criteria[at],
    validateInput(text) {
      const fault = criterionFault(text.trim());
      return fault && inert(`It ${fault}.`);
    },
  });
  return answer === undefined ? criteria : criteria.toSpliced(at, 1, answer.trim()).filter(Boolean);
}

/** A dependency in a project that this window lacks is not shown, and stays. */
export async function askDependencies(
  { workspace }: WindowContext,
  project: Project,
  { id, after }: { id?: number; after: number[] },
): Promise<number[] | undefined> {
  const projects = [project, ...workspace.projects.filter((other) => other !== project)];
  const items = projects.flatMap((owner) =>
    owner.view.queue.items
      .filter((task) => task.id !== id && (task.group !== "done" || after.includes(task.id)))
      .map((task) => ({
        ...taskItem(task),
        ...(owner !== project && { description: inert(`${standing(task)}, in ${owner.name}`) }),
        id: task.id,
        picked: after.includes(task.id),
      })),
  );
  if (items.length === 0) {
    return void vscode.window.showInformationMessage("There is no other open task to wait for.");
  }
  const chosen = await pickMany(items, {
    title: "Dependencies",
    placeHolder: "Choose the tasks that must land first",
  });
  const unshown = after.filter((other) => !items.some((item) => item.id === other));
  return chosen && [...unshown, ...chosen.map((item) => item.id)];
}
