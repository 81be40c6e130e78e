import * as vscode from "vscode";
import { MAX_CASES, USUAL_CASES } from "../../core/evaluation/shape";
import { buildersToOffer } from "../../evaluation/entrants";
import type { Project } from "../state/project";
import { inputBox, pickMany } from "../state/prompts";
import { inert } from "../state/text";
import type { Uses } from "./services";

const TITLE = "Evaluate on This Repository";

async function askForFolder(): Promise<string | undefined> {
  const options = {
    canSelectFolders: true,
    canSelectFiles: false,
    openLabel: "Compare These Roles",
  };
  return (
    await vscode.window.showOpenDialog({ ...options, title: 'A folder that holds "roles"' })
  )?.[0]?.fsPath;
}

export async function evaluate(
  { evaluation }: Uses<"evaluation">,
  project: Project,
): Promise<void> {
  const models = buildersToOffer(project.context, project.id).map(({ name, isRouted }) => ({
    label: inert(name),
    name,
    picked: isRouted,
  }));
  const otherRoles = {
    label: "Other roles…",
    description: "also try each model with another folder of roles",
    name: undefined,
  };
  const chosen = await pickMany([...models, otherRoles], {
    title: TITLE,
    placeHolder: "Choose the models that build",
  });
  if (!chosen) return;
  const roles = chosen.includes(otherRoles) ? await askForFolder() : null;
  if (roles === undefined) return;
  const count = await inputBox({
    title: TITLE,
    prompt: "How many past commits should each build again?",
    value: String(USUAL_CASES),
    validateInput: (text) =>
      /^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= MAX_CASES
        ? undefined
        : `Type a number from 1 to ${MAX_CASES}.`,
  });
  if (count === undefined) return;
  await evaluation.start(project, {
    commits: Number(count),
    models: chosen.flatMap(({ name }) => name ?? []),
    roles,
  });
}
