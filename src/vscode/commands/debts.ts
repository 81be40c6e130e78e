import type { DebtRef } from "../state/project";
import { pickRef } from "./choices";
import type { Services } from "./services";
import { steer } from "../state/outcome";

export async function settleDebt(
  services: Services,
  name: "queueDebt" | "dropDebt",
  { project, debt }: Partial<DebtRef>,
): Promise<void> {
  const open = services.workspace.projects.flatMap(({ debts }) => debts);
  const ref =
    project && debt ? { project, debt } : await pickRef("debt", open, (one) => one.debt.text);
  if (ref) steer(services, ref.project, name, { debt: ref.debt.id });
}
