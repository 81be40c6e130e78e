import { steer } from "../state/outcome";
import type { DebtRef } from "../state/project";
import type { WindowContext } from "../state/workspace";
import { pickRef } from "./choices";

export async function settleDebt(
  services: WindowContext,
  name: "queueDebt" | "dropDebt",
  { project, debt }: Partial<DebtRef>,
): Promise<void> {
  const open = services.workspace.projects.flatMap(({ debts }) => debts);
  const ref =
    project && debt ? { project, debt } : await pickRef("debt", open, (one) => one.debt.text);
  if (ref) steer(services, ref.project, name, { debt: ref.debt.id });
}
