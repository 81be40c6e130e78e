// Submit This Branch, from the Source Control view or the palette.
import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { branchesOf } from "../../engine/api/views/offers";
import { applyCommand } from "../state/apply-command";
import type { Project } from "../state/project";
import { pickOne } from "../state/prompts";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { pickProject } from "./pickers";

/** The Source Control view passes its repository. */
function projectOfView({ workspace }: WindowContext, argument: unknown): Project | undefined {
  const root = argument instanceof Object && "rootUri" in argument && argument.rootUri;
  const folder = root instanceof vscode.Uri && vscode.workspace.getWorkspaceFolder(root);
  return folder ? workspace.projectIn(folder) : undefined;
}

/** The one that is checked out, unless that is trunk. */
async function branchToSubmit({
  trunk,
  current,
  all,
}: ReturnType<typeof branchesOf>): Promise<string | undefined> {
  if (current !== undefined && current !== trunk) return current;
  const items = all.filter((name) => name !== trunk).map((name) => ({ label: inert(name), name }));
  if (items.length === 0)
    throw new Refusal(
      `There is no branch but ${trunk}.`,
      "Commit your work to a new branch first.",
    );
  const placeHolder = "Choose the branch to submit";
  return (await pickOne(items, { placeHolder }))?.name;
}

export async function submitBranch(services: WindowContext, argument: unknown): Promise<void> {
  const project = projectOfView(services, argument) ?? (await pickProject(services));
  if (!project) return;
  const branches = branchesOf(project.context, project.id);
  const branch = await branchToSubmit(branches);
  if (branch === undefined) return;
  const ways = [
    {
      label: `$(git-merge) Check It and Land It on ${inert(branches.trunk)}`,
      detail: "If a check or the review fails, a builder puts it right. Your branch is not moved.",
      checkOnly: false,
    },
    {
      label: "$(checklist) Only Check It",
      detail: "You get the checks, the proof and the review. Nothing lands.",
      checkOnly: true,
    },
  ];
  const title = `Submit ${inert(branch)}`;
  const placeHolder = "Only what is committed counts";
  const way = await pickOne(ways, { title, placeHolder });
  if (!way) return;
  applyCommand(services, project, "submit", { branch, checkOnly: way.checkOnly });
  await vscode.commands.executeCommand("millwright.queue.focus");
}
