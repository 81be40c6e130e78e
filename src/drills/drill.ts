// A whole drill: the sandbox, the project's checks, its models if there is consent, and the gates.
import { totalCost } from "../core/capacity/cost";
import { Refusal } from "../core/refusal";
import type { Line } from "../engine/state/context";
import { openSite, trunkTip } from "../engine/state/project-context";
import { drillChecks } from "./checks";
import {
  type DrillFinding,
  type DrillPart,
  type DrillReport,
  failed,
  faultsOf,
  note,
} from "./findings";
import { drillGates } from "./gates";
import { drillModels } from "./models";
import { type Range, readyOrRefused } from "./drill-context";
import { drillSandbox } from "./sandbox";
import { Scratch } from "./scratch";
import { costOfTrials } from "./model-drills";

export type DrillOptions = {
  /** The operator has consented to `costOfModels`. */
  triesModels: boolean;
  /** How to give that consent at this door. */
  howToTryModels: string;
  signal: AbortSignal;
  onActivity(activity: string): void;
  onFinding?(part: DrillPart, finding: DrillFinding): void;
};

export function costOfModels(line: Line, projectId: number): string {
  return costOfTrials(openSite(line, projectId));
}

async function runParts(range: Range, options: DrillOptions): Promise<DrillReport> {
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
    // Ctrl+C reaches git too, and what it made fail says nothing of the project.
    range.signal.throwIfAborted();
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

  await run("sandbox", drillSandbox(range));
  await run("checks", drillChecks(range));
  if (options.triesModels) await run("models", drillModels(range));
  else record("models", note("not tried", "The models were not tried.", options.howToTryModels));
  await run("gates", drillGates(range, report.drills));

  const charges = range.scratch.line.store.ledger.charges({ sinceMs: 0 });
  const cost = charges.length > 0 ? totalCost(charges) : null;
  return { ...report, passed: faultsOf(report).length === 0, cost };
}

/** Undefined if it was stopped. Either way it has cleared up. Throws a refusal on a bad config. */
export async function drillProject(
  line: Line,
  projectId: number,
  options: DrillOptions,
): Promise<DrillReport | undefined> {
  const operator = openSite(line, projectId);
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
