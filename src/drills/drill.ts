// A whole drill: the sandbox, the project's checks, its models if there is consent, and the gates.
import { totalCost } from "../core/capacity/cost";
import { Refusal } from "../core/refusal";
import type { HomeContext } from "../engine/state/context";
import { openProject, trunkTip } from "../engine/state/project-context";
import { drillChecks } from "./checks";
import { type DrillContext, readyOrRefused } from "./drill-context";
import {
  type DrillFinding,
  type DrillPart,
  type DrillReport,
  failed,
  faultsOf,
  note,
} from "./findings";
import { drillGates } from "./gates";
import { costOfModelDrills } from "./model-drills";
import { drillModels } from "./models";
import { drillSandbox } from "./sandbox";
import { Scratch } from "./scratch";

export type DrillOptions = {
  /** The operator has consented to `costOfModels`. */
  triesModels: boolean;
  /** How to give that consent at this front end. */
  howToTryModels: string;
  signal: AbortSignal;
  onActivity(activity: string): void;
  onFinding?(part: DrillPart, finding: DrillFinding): void;
};

export function costOfModels(homeContext: HomeContext, projectId: number): string {
  return costOfModelDrills(openProject(homeContext, projectId));
}

async function runParts(drill: DrillContext, options: DrillOptions): Promise<DrillReport> {
  const report: DrillReport = {
    passed: false,
    sandbox: [],
    gates: [],
    checks: [],
    models: [],
    drills: [],
    cost: null,
  };
  const record = (part: DrillPart, finding: DrillFinding): void => {
    // Ctrl+C reaches git too, and the resulting failure is not the project's.
    drill.signal.throwIfAborted();
    report[part].push(finding);
    options.onFinding?.(part, finding);
  };
  const run = async (part: DrillPart, findings: AsyncIterable<DrillFinding>): Promise<void> => {
    try {
      for await (const finding of findings) record(part, finding);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      record(part, failed("could not run", error));
    }
  };

  await run("sandbox", drillSandbox(drill));
  await run("checks", drillChecks(drill));
  if (options.triesModels) await run("models", drillModels(drill));
  else record("models", note("not tried", "The models were not tried.", options.howToTryModels));
  await run("gates", drillGates(drill, report.drills));

  const charges = drill.scratch.homeContext.store.ledger.charges({ sinceMs: 0 });
  const cost = charges.length > 0 ? totalCost(charges) : null;
  return { ...report, passed: faultsOf(report).length === 0, cost };
}

/** Undefined if it was stopped. Either way it has cleaned up. Throws a refusal on a bad config. */
export async function drillProject(
  homeContext: HomeContext,
  projectId: number,
  options: DrillOptions,
): Promise<DrillReport | undefined> {
  const operator = openProject(homeContext, projectId);
  const tip = readyOrRefused(await trunkTip(operator));
  const { signal } = options;
  const scratch = await Scratch.open(operator);
  try {
    const say = (activity: string): void => options.onActivity(activity);
    return await runParts({ operator, tip, scratch, signal, say }, options);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    await scratch.close();
  }
}
