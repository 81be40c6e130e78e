import assert from "node:assert/strict";
import { fileOfTask } from "../agent";
import type { Figure } from "../figure";
import { Rig } from "../rig";

export async function sessions(): Promise<Figure[]> {
  const rig = await Rig.open();
  const passes = rig.add();
  const fails = rig.add();
  rig.repo.configure({ checks: { test: `! test -e ${fileOfTask(fails)}` } });
  await rig.startEngine();
  await rig.landed(passes);

  const { store } = rig.context;
  const isRedCheck = ({ gate, outcome }: { gate: string; outcome: string }): boolean =>
    gate === "checks" && outcome === "failed";
  assert.ok(store.gateResults.ofTask(fails).some(isRedCheck));
  const rolesOf = (id: number): string[] =>
    store.sessions.ofTask(id).flatMap(({ role }) => role ?? []);
  return [
    {
      title: "Model sessions for a task that passes",
      unit: "count",
      ours: rolesOf(passes).length,
      target: { exactly: 2 },
    },
    {
      title: "Reviewers after a red check",
      unit: "count",
      ours: rolesOf(fails).filter((role) => role === "reviewer").length,
      target: { exactly: 0 },
    },
  ];
}
