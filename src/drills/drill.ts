// A whole drill: the sandbox, the project's checks, its models if there is consent, and the gates.
import { join } from "node:path";
import { totalCost } from "../core/capacity/cost";
import { Refusal } from "../core/refusal";
import { listed, plural } from "../core/text";
import { CONCLUSION_GATES, gatesOf } from "../core/workflows/workflow";
import { browserOf } from "../engine/runs/drive";
import type { HomeContext } from "../engine/state/context";
import { openProject, type ProjectContext, trunkTip } from "../engine/state/project-context";
import { gateNames, gatesNamed } from "../gates/catalogue";
import { treeAt } from "../git/trees";
import { drillChecks } from "./checks";
import { type DrillContext, loadSamples, readyOrRefused } from "./drill-context";
import {
  type DrillFinding,
  type DrillPart,
  type DrillReport,
  failed,
  faultsOf,
  note,
  passed,
} from "./findings";
import { type DrillResult, runDrills } from "./gate-drills";
import { costOfModelDrills } from "./model-drills";
import { drillModels } from "./models";
import { drillSandbox } from "./sandbox";
import { Scratch } from "./scratch";

function findingFor(gate: string, results: DrillResult[]): DrillFinding {
  const wrong = results.filter(({ isRight }) => !isRight);
  if (wrong.length === 0) {
    const defects = results.filter(({ isDefect }) => isDefect).length;
    const clean = plural(results.length - defects, "clean change");
    return passed(gate, `Caught ${plural(defects, "planted defect")}, and passed ${clean}.`);
  }
  const names = listed(wrong.map(({ name }) => `"${name}"`));
  return failed(gate, {
    because: `It got ${wrong.length} of ${plural(results.length, "drill")} wrong: ${names}.`,
    next: "Check this gate's rules in .millwright/config.yaml. If they are right, report it as a bug.",
    detail: wrong
      .map(
        ({ name, isDefect, said }) => `${name} (must ${isDefect ? "be caught" : "pass"})\n${said}`,
      )
      .join("\n\n"),
  });
}

function unusedGates({
  definitions,
  config,
}: Pick<ProjectContext, "config" | "definitions">): string[] {
  const phases = [...definitions.workflows.values()].flatMap((flow) => Object.values(flow.phases));
  const used = phases.flatMap((phase) => gatesOf(phase, { isSeed: false, criteria: [] }));
  const names = gatesNamed(gateNames, config).map(({ name }) => name);
  return names.filter((name) => ![...used, ...CONCLUSION_GATES].includes(name));
}

/** Each drill's own result is added to `results`. */
async function* drillGates(
  { operator, tip, scratch, signal, say }: DrillContext,
  results: DrillResult[],
): AsyncGenerator<DrillFinding> {
  const { config: rules, installation, repository } = operator;
  const { drills } = loadSamples(installation);
  const paths = await treeAt(repository.git, tip).paths();
  const folder = join(scratch.folder, "gates");
  const found = rules.browser && browserOf(operator);
  const browser = typeof found === "string" ? found : undefined;
  if (typeof found === "object") yield failed("browser", found);
  const drillContext = {
    folder,
    env: repository.git.env,
    rules,
    dist: installation.dist,
    browser,
    signal,
  };
  for (const gate of gatesNamed(gateNames, browser ? rules : { ...rules, browser: undefined })) {
    say(`Drilling the gate "${gate.name}"`);
    const own = await runDrills(drillContext, gate, drills[gate.name]({ rules, paths }));
    results.push(...own);
    yield findingFor(gate.name, own);
  }
  const unused = unusedGates(operator);
  if (unused.length === 0) return;
  const text = `No workflow uses these gates, so they stop nothing here: ${unused.join(", ")}.`;
  yield note("not in use", text, 'To use one, add it to "gates" in .millwright/workflows.');
}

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
