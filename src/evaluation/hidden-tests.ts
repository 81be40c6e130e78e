// Runs a commit's tests through the prover, which leaves linters out and reads each runner's results.
import type { Change } from "../core/tasks/task";
import { readyOrRefused } from "../drills/drill-context";
import { gateInput } from "../drills/gate-drills";
import type { Scratch } from "../drills/scratch";
import { runProof } from "../engine/runs/proof";
import type { ProjectContext } from "../engine/state/project-context";
import type { Step } from "../engine/state/step";
import type { Orders, Report } from "../gates/proof/orders";
import type { Plan } from "../gates/proof/plan";
import { planOf, reportIn } from "../gates/proof/trial";
import { digest } from "../system/fingerprint";

/** Where commands run. */
export type Bench = { context: ProjectContext; scratch: Scratch; signal: AbortSignal };

export async function settled<T>(
  { scratch, signal }: Bench,
  step: () => Promise<Step<T>>,
): Promise<T> {
  return readyOrRefused(await scratch.settle(step, signal));
}

export function planFor(
  { repository, config, installation }: ProjectContext,
  change: Change,
): Promise<Plan> {
  const assignment = { id: 1, title: "", body: "", criteria: [], allow: [], messages: [] };
  const input = gateInput(repository, change, {
    assignment,
    report: null,
    rules: config,
    dist: installation.dist,
  });
  return planOf({ ...input, results: [] });
}

/** Every test and no fault. With `oldCode` they run on that first. */
export function allTests({ orders }: Plan, oldCode?: Orders["oldCode"]): Orders {
  return { ...orders, near: undefined, faults: [], oldCode };
}

/** `setupTail` is the output of set-up, if that failed. A result is remembered for the same tree and `salt`. */
export async function runTests(
  bench: Bench,
  change: Change,
  orders: Orders,
  { testsMs, salt }: { testsMs?: number; salt?: string } = {},
): Promise<Report & { setupTail?: string }> {
  const key = digest([change.tree, orders, salt]);
  const result = await settled(bench, () =>
    runProof(bench.context, null, change, { key, orders, testsMs }),
  );
  const failure = result.kind === "commands" ? result.failure : null;
  const report = reportIn([result]) ?? { obstacle: "They gave no report." };
  return failure?.check === null ? { ...report, setupTail: failure.tail } : report;
}
