import { join } from "node:path";
import { listed, plural } from "../core/text";
import { CONCLUSION_GATES, gatesOf } from "../core/workflows/workflow";
import { browserOf } from "../engine/runs/drive";
import type { ProjectContext } from "../engine/state/project-context";
import { gateNames, gatesNamed } from "../gates/catalogue";
import { treeAt } from "../git/trees";
import { type DrillContext, loadSamples } from "./drill-context";
import { type DrillFinding, failed, note, passed } from "./findings";
import { type DrillResult, runDrills } from "./gate-drills";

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
export async function* drillGates(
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
