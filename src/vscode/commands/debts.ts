import type { DebtRef } from "../project";
import { pickRef } from "./choices";
import type { Door } from "./door";
import { steer } from "./outcome";

/** A row leaves at a click, and the next takes its place under the pointer. */
const DOUBLE_CLICK_MS = 600;
let lastSettledAtMs = 0;

export async function settleDebt(
  door: Door,
  name: "queueDebt" | "dropDebt",
  { project, debt }: Partial<DebtRef>,
): Promise<void> {
  if (Date.now() - lastSettledAtMs < DOUBLE_CLICK_MS) return;
  const open = door.workspace.projects.flatMap(({ debts }) => debts);
  const ref =
    project && debt ? { project, debt } : await pickRef("debt", open, (one) => one.debt.text);
  if (!ref) return;
  steer(door, ref.project, name, { debt: ref.debt.id });
  lastSettledAtMs = Date.now();
}
