import * as vscode from "vscode";
import { plural } from "../../core/text";
import {
  allowForge,
  forgeKinds,
  forgeOf,
  importIssues as queueIssues,
  type NewForge,
} from "../../engine/api/commands/forge";
import { applyCommand } from "../state/apply-command";
import { offeredSignIn, signIn } from "../state/credentials";
import type { Project, TaskRef } from "../state/project";
import { inputBox, pickOne } from "../state/prompts";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { openConfig } from "./open";
import { inProgress, unlessCancelled } from "./progress";
import type { Uses } from "./services";

const TITLE = "Connect Forge";
const asking = { title: TITLE };

async function askForge(host: string): Promise<NewForge | undefined> {
  const names = Object.keys(forgeKinds) as NewForge["kind"][];
  const known = names.find((name) => forgeKinds[name].publicUrl === `https://${host}`);
  if (known) return { kind: known, url: `https://${host}` };
  const kinds = names.map((name) => ({ label: forgeKinds[name].selfHostedName, forgeKind: name }));
  const placeHolder = `What runs at ${inert(host)}?`;
  const picked = await pickOne(kinds, { ...asking, placeHolder });
  if (!picked) return undefined;
  const prompt = "The address that you open it at. The token is sent there, and nowhere else.";
  const url = await inputBox({
    ...asking,
    prompt,
    placeHolder: "The forge's address",
    value: `https://${host}`,
    validateInput: (text) => (/^https?:\/\/[^\s@]+$/.test(text.trim()) ? undefined : prompt),
  });
  return url ? { kind: picked.forgeKind, url: url.trim().replace(/\/+$/, "") } : undefined;
}

/** Empty where the editor's sign-in is to be used. Undefined if the operator backs out. */
async function askToken(forge: NewForge): Promise<string | undefined> {
  const offered = offeredSignIn(forge);
  const sources = [
    { label: `Use the editor's ${offered?.name} sign-in`, isSignIn: true },
    { label: "Paste a token", isSignIn: false },
  ];
  const source = offered ? await pickOne(sources, asking) : sources[1];
  if (source?.isSignIn) return (await signIn(forge, true)) && "";
  const token =
    source &&
    (await inputBox({
      ...asking,
      password: true,
      placeHolder: "Paste a token that can write to the repository",
      prompt: "It goes to the editor's secret storage. No agent is given it.",
    }));
  return token?.trim() || undefined;
}

export async function connectForge({ homes }: Uses<"homes">, project: Project): Promise<void> {
  const { context, id } = project;
  const { host, keyName, known } = await forgeOf(context, id);
  const forge = known ?? (await askForge(host));
  const token = forge && (await askToken(forge));
  if (!forge || token === undefined) return;
  await homes.keys.set(keyName, token);
  const standing = await unlessCancelled(`Asking ${host}`, () =>
    allowForge(context, id, host, forge),
  );
  if (!standing) {
    const text = `${inert(host)} is connected, but its token has not been tried. The doctor can try it.`;
    return void vscode.window.showInformationMessage(text);
  }
  const { said, landsThere } = standing;
  if (landsThere) return void vscode.window.showInformationMessage(inert(said));
  const advice = 'To land through pull requests, set "land.via: pull-request" in the config.';
  void vscode.window
    .showInformationMessage(`${inert(said)} ${advice}`, "Open Config")
    .then((choice) => choice && openConfig(project));
}

export async function importIssues(services: WindowContext, project: Project): Promise<void> {
  const typed = await inputBox({
    title: `Import Issues into ${inert(project.name)}`,
    placeHolder: "Their numbers, such as 12 15, or one label",
    prompt: "Each is queued once, and only if its author has write access.",
  });
  if (!typed?.trim()) return;
  const numbers = /^[\s#,\d]+$/.test(typed) ? (typed.match(/\d+/g) ?? []).map(Number) : [];
  const label = numbers.length > 0 ? undefined : typed.trim();
  const { results, isCancelled } = await inProgress("Importing issues", async (cancel) => ({
    results: await queueIssues(project.context, project.id, { numbers, label }, cancel),
    isCancelled: cancel.aborted,
  }));
  services.workspace.refresh();
  if (isCancelled) {
    const queued = plural(results.filter(({ isNew }) => isNew).length, "issue");
    return void vscode.window.showInformationMessage(`The import stopped, with ${queued} queued.`);
  }
  // Skipped issues come first, since a long message is cut short.
  const said = results.toSorted((a, b) => (a.task ?? 0) - (b.task ?? 0)).map((one) => one.said);
  const text = inert(said.join(" ") || `No open issue has the label "${label}".`);
  const buttons = label === undefined ? [] : ["Watch This Label"];
  void vscode.window
    .showInformationMessage(text, ...buttons)
    .then(
      (choice) => choice && applyCommand(services, project, "watchLabel", { label: label ?? null }),
    );
}

export async function openPullRequest(_services: WindowContext, { task }: TaskRef): Promise<void> {
  if (task.pullRequest) await vscode.env.openExternal(vscode.Uri.parse(task.pullRequest.url));
}
