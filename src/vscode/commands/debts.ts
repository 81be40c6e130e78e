import * as vscode from "vscode";
import type { DebtRef } from "../project";
import { inert } from "../text";
import type { Door } from "./door";
import { steer } from "./outcome";

/** A row leaves at a click, and the next takes its place under the pointer. */
const DOUBLE_CLICK_MS = 600;
let lastSettledAtMs = 0;

async function pickDebt({ workspace }: Door): Promise<DebtRef | undefined> {
  const items = workspace.projects
    .flatMap(({ debts }) => debts)
    .map((ref) => ({ label: inert(ref.debt.text), description: inert(ref.project.name), ref }));
  if (items.length === 0) return void vscode.window.showInformationMessage("No debt is open.");
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose a debt" }))?.ref;
}

export async function settleDebt(
  door: Door,
  name: "queueDebt" | "dropDebt",
  { project, debt }: Partial<DebtRef>,
): Promise<void> {
  if (Date.now() - lastSettledAtMs < DOUBLE_CLICK_MS) return;
  const ref = project && debt ? { project, debt } : await pickDebt(door);
  if (!ref) return;
  steer(door, ref.project, name, { debt: ref.debt.id });
  lastSettledAtMs = Date.now();
}
