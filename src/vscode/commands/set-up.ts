// The commands that set up a project and store the secrets that its set-up needs.
import * as vscode from "vscode";
import { storedSecretName, VARIABLE_NAME } from "../../core/decisions/grants";
import { obstacleText } from "../../core/refusal";
import { missingSetupSecrets } from "../../engine/api/views/config";
import { grantTo } from "../../engine/worktrees/denials";
import { chooseBackground, isBackgroundUnasked } from "../../install/handover";
import {
  applySetup,
  type Permissions,
  proposeSetup,
  type SetupProposal,
} from "../../setup/proposal";
import type { Homes } from "../state/homes";
import type { Project } from "../state/project";
import { inputBox, pickMany, pickOne } from "../state/prompts";
import { inert } from "../state/text";
import { pickFolder } from "./pickers";
import { rehearseInEditor } from "./rehearsal";
import type { Uses } from "./services";

/** False if the operator backs out. */
async function askSetupSecret(homes: Homes, root: string, name: string): Promise<boolean> {
  const value = await inputBox({
    title: inert(`The Value of ${name}`),
    prompt: "It goes to the editor's secret storage, and only this project's set-up gets it.",
    password: true,
  });
  if (!value?.trim()) return false;
  await homes.keys.set(storedSecretName(root, name), value.trim());
  return true;
}

export async function storeSetupSecret(
  { homes }: Uses<"homes">,
  { context, id }: Project,
): Promise<void> {
  const name = await inputBox({
    title: "Store a Secret for Set-up",
    prompt: "The variable that set-up reads it from, such as NPM_TOKEN.",
    value: missingSetupSecrets(context, id)[0],
    validateInput: (text) =>
      VARIABLE_NAME.test(text.trim()) ? undefined : "Use letters, digits and _.",
  });
  const project = context.store.projects.get(id);
  if (!name || !(await askSetupSecret(homes, project.root, name.trim()))) return;
  // Writing the settings also wakes the tasks that wait for it.
  grantTo(context, project, { setupSecrets: [name.trim()] });
  void vscode.window.showInformationMessage(inert(`Set-up now gets ${name.trim()}.`));
}

const TITLE = "Set Up Millwright";

async function acceptsFindings({ trunk, found }: SetupProposal): Promise<boolean> {
  const { setup = "none needed", checks, services, leftOut } = found;
  const items = [
    { label: "$(check) Write .millwright/config.yaml", description: "You can edit it next" },
    { label: "detected", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(git-branch) Trunk", description: inert(trunk) },
    { label: "$(package) Set-up", description: inert(setup) },
    ...(checks.length > 0 ? checks : [{ command: "none found", source: undefined }]).map(
      ({ command, source }) => ({
        label: "$(beaker) Check",
        description: inert(source ? `${command} (${source})` : command),
      }),
    ),
    ...Object.entries(services).map(([name, { prepare }]) => ({
      label: "$(database) Service",
      description: inert(prepare ? `${name}, prepared by ${prepare}` : name),
    })),
    { label: "left out", kind: vscode.QuickPickItemKind.Separator },
    ...leftOut.map(({ command, because }) => ({
      label: `$(circle-slash) ${inert(command)}`,
      description: because,
    })),
  ];
  const options = { title: TITLE, placeHolder: "Press Enter to accept" };
  return (await pickOne(items, options)) !== undefined;
}

async function askPermissions(
  proposal: SetupProposal,
  asksForBackground: boolean,
): Promise<(Permissions & { background?: boolean }) | undefined> {
  type Item = vscode.QuickPickItem & { file?: string; secret?: string; server?: string };
  const { hosts } = proposal;
  const grant: Item = {
    label: "Let the sandbox install dependencies",
    detail: inert(`Set-up, agents and checks may reach ${hosts.join(", ")}.`),
    picked: true,
  };
  const secrets = proposal.secrets.map(({ name }) => ({
    label: `Give set-up the secret ${inert(name)}`,
    detail: "The package manager's settings name it. Agents and checks never get it.",
    secret: name,
  }));
  // Not ticked by default, since these files hold secrets.
  const copies = proposal.copyable.map((file) => ({
    label: `Copy ${inert(file)} into each worktree`,
    detail: "Agents could then read it. Tick it only if the checks need it.",
    file,
  }));
  const servers = proposal.mcpServers.map((server) => ({
    label: `Give builders your MCP server ${inert(server)}`,
    detail: "They could then use all its tools unasked.",
    server,
  }));
  const background: Item = {
    label: "Keep working after the editor closes",
    detail:
      "An engine in the background finishes the queue with this editor's keys, and then ends.",
    picked: true,
  };
  const items: Item[] = [
    ...(hosts.length > 0 ? [grant] : []),
    ...(asksForBackground ? [background] : []),
    ...secrets,
    ...copies,
    ...servers,
  ];
  if (items.length === 0) return { copy: [], hosts: [], setupSecrets: [] };

  const chosen = await pickMany(items, {
    title: TITLE,
    placeHolder: "Tick what you allow, then press Enter",
  });
  return (
    chosen && {
      copy: chosen.flatMap(({ file }) => file ?? []),
      hosts: chosen.includes(grant) ? hosts : [],
      setupSecrets: chosen.flatMap(({ secret }) => secret ?? []),
      mcpServers: chosen.flatMap(({ server }) => server ?? []),
      background: asksForBackground ? chosen.includes(background) : undefined,
    }
  );
}

export async function setUp({ homes, workspace }: Uses<"homes">): Promise<void> {
  const folder = (await pickFolder())?.uri.fsPath;
  if (folder === undefined) return;
  const context = await homes.contextFor(folder);
  const proposal = await proposeSetup(context, folder);
  if (!proposal.isSetUp && !(await acceptsFindings(proposal))) return;
  const answers = await askPermissions(proposal, isBackgroundUnasked(context));
  if (!answers) return;
  const { background, ...permissions } = answers;
  if (background !== undefined) chooseBackground(context, background);

  for (const { name, hasValue } of proposal.secrets) {
    if (answers.setupSecrets.includes(name) && !hasValue)
      await askSetupSecret(homes, proposal.project.root, name);
  }
  applySetup(context, proposal, permissions);
  await workspace.scan();
  await vscode.commands.executeCommand("millwright.queue.focus");
  await vscode.window.showTextDocument(vscode.Uri.file(proposal.configFile));
  for (const warning of [...proposal.missingAgents, ...proposal.warnings])
    void vscode.window.showWarningMessage(inert(obstacleText(warning)), "OK");
  if (proposal.canRehearse) await rehearseInEditor(context, proposal);
}
