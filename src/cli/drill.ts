import { costText } from "../core/capacity/cost";
import { Refusal } from "../core/refusal";
import { plural } from "../core/text";
import { costOfModels, drillProject } from "../drills/drill";
import { type DrillFinding, type DrillPart, faultsOf, PART_NAMES } from "../drills/findings";
import { withProject } from "./context";
import { consents } from "./input";
import { indented, print, printJson, printStyled, styled } from "./output";
import { interruption, showActivity } from "./progress";

type Flags = { json?: boolean; models?: boolean; yes?: boolean };

const SUBJECT_WIDTH = 26;
const MAX_DETAIL_LINES = 20;
const MARKS = {
  passed: styled("green", "ok    "),
  failed: styled("red", "FAIL  "),
  note: styled("yellow", "note  "),
};

function findingPrinter(): (part: DrillPart, finding: DrillFinding) => void {
  let current: DrillPart | undefined;
  return (part, { subject, outcome, text, next, detail }) => {
    showActivity("");
    if (part !== current) printStyled(current ? "\n" : "", styled("bold", PART_NAMES[part]));
    current = part;
    const evidence = detail?.split("\n").slice(-MAX_DETAIL_LINES) ?? [];
    const lines = [
      text,
      ...evidence.map((line) => `  ${line}`),
      ...(next ? [`Next: ${next}`] : []),
    ];
    printStyled(
      MARKS[outcome],
      styled("bold", `${subject} `.padEnd(SUBJECT_WIDTH)),
      styled("reset", indented(lines.join("\n"), SUBJECT_WIDTH + 6)),
    );
  };
}

export function drill({ json = false, models = false, yes = false }: Flags): Promise<void> {
  return withProject(async (context, projectId) => {
    const triesModels = (models || yes) && (await consents(costOfModels(context, projectId), yes));
    const report = await drillProject(context, projectId, {
      triesModels,
      howToTryModels: '"millwright drill --models" states the cost and asks.',
      signal: interruption(),
      onActivity: showActivity,
      onFinding: json ? undefined : findingPrinter(),
    }).finally(() => showActivity(""));
    if (!report)
      throw new Refusal("The drill was stopped, and has left nothing behind.", "Run it again.");

    if (json) printJson(report);
    else if (report.cost) print(`\nCost of the models: ${costText(report.cost)}.`);
    const faults = faultsOf(report);
    const [first] = faults;
    if (!json) print(first ? "" : "\nThe drill found no weak spot.");
    if (!first) return;
    const count = `The drill found ${plural(faults.length, "weak spot")}`;
    const which = faults.length > 1 ? ". The first" : "";
    throw new Refusal(`${count}${which} (${first.subject}): ${first.text}`, first.next ?? "");
  }, "writes");
}
