import * as vscode from "vscode";
import { obstacleText } from "../../core/refusal";
import {
  applySetup,
  hasGrants,
  proposeSetup,
  type SetupProposal,
} from "../../engine/operator/projects";
import { inert } from "../text";
import { pickFolder } from "./choices";
import type { Door } from "./door";

const TITLE = "Set Up Millwright";

async function acceptsFindings({ trunk, toolchains, checks }: SetupProposal): Promise<boolean> {
  const setup = toolchains.flatMap((toolchain) => toolchain.setup ?? []).join(" && ");
  const commands = Object.values(checks).join(", ");
  const items = [
    { label: "$(check) Write .millwright/config.yaml", description: "You can edit it next" },
    { label: "detected", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(git-branch) Trunk", description: inert(trunk) },
    { label: "$(package) Set-up", description: inert(setup) || "none needed" },
    { label: "$(beaker) Checks", description: inert(commands) || "none found" },
  ];
  const options = { title: TITLE, placeHolder: "Press Enter to accept", ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options)) !== undefined;
}

async function askPermissions(
  proposal: SetupProposal,
): Promise<{ copy: string[]; grant: boolean } | undefined> {
  const { write, hosts } = proposal.grants;
  const needs = [...hosts.map((host) => `reach ${host}`), ...write.map((path) => `write ${path}`)];
  const grant = {
    label: "Let the sandbox install dependencies",
    detail: inert(`Agents and checks may ${needs.join(", ")}.`),
    picked: true,
    file: undefined,
  };
  // Never ticked beforehand: these files hold secrets.
  const copies = proposal.copyable.map((file) => ({
    label: `Copy ${inert(file)} into each worktree`,
    detail: "Agents could then read it. Tick it only if the checks need it.",
    file,
  }));
  const items = [...(hasGrants(proposal) ? [grant] : []), ...copies];
  if (items.length === 0) return { copy: [], grant: false };

  const chosen = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: "Tick what you allow, then press Enter",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return (
    chosen && { copy: chosen.flatMap(({ file }) => file ?? []), grant: chosen.includes(grant) }
  );
}

export async function setUp({ homes, workspace }: Door): Promise<void> {
  const folder = (await pickFolder())?.uri.fsPath;
  if (folder === undefined) return;
  const line = await homes.lineFor(folder);
  const proposal = await proposeSetup(line, folder);
  if (!proposal.isSetUp && !(await acceptsFindings(proposal))) return;
  const answers = await askPermissions(proposal);
  if (!answers) return;

  applySetup(line, proposal, answers);
  await workspace.scan();
  await vscode.commands.executeCommand("millwright.queue.focus");
  await vscode.window.showTextDocument(vscode.Uri.file(proposal.configFile));
  for (const warning of proposal.warnings)
    void vscode.window.showWarningMessage(inert(obstacleText(warning)), "OK");
}
