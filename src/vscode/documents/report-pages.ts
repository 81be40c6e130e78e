// The results of a drill and of the doctor, as Markdown.
import { costText } from "../../core/capacity/cost";
import { fenced, sections } from "../../core/markdown";
import { plural, printable } from "../../core/text";
import {
  type DrillFinding,
  drillParts,
  type DrillReport,
  type Fault,
  faultsOf,
  PART_NAMES,
} from "../../drills/findings";
import type { Finding } from "../../engine/api/views/doctor";
import { literal } from "../state/text";
import { nextStep, part, table } from "./markdown";

function fault({ part: name, subject, text, detail, next }: Fault): string {
  const evidence = detail !== null && fenced(printable(detail));
  const advice = next !== null && nextStep(next);
  return part(
    `✗ ${PART_NAMES[name]}: ${literal(subject)}`,
    sections(literal(text), evidence, advice),
  );
}

function others(findings: DrillFinding[]): string {
  const rows = findings
    .filter(({ outcome }) => outcome === "passed")
    .map(({ subject, text }) => [`✓\u00a0${subject}`, text]);
  const notes = findings
    .filter(({ outcome }) => outcome === "note")
    .map(({ text, next }) => literal(`${text} ${next ?? ""}`));
  return sections(table(["Passed", "Detail"], rows), ...notes);
}

export function drillPage(report: DrillReport): string {
  const faults = faultsOf(report);
  return sections(
    `## The drill found ${faults.length === 0 ? "no weak spot" : plural(faults.length, "weak spot")}`,
    report.cost !== null && literal(`Cost of the models: ${costText(report.cost)}.`),
    ...faults.map(fault),
    ...drillParts.map((name) => part(PART_NAMES[name], others(report[name]))),
  );
}

export function doctorPage(findings: Finding[]): string {
  const faults = findings.filter(({ ok }) => !ok);
  const sound = findings
    .filter(({ ok }) => ok)
    .map(({ subject, text }) => [`✓\u00a0${subject}`, text]);
  return sections(
    faults.length === 0 ? "## Ready to run" : `## ${plural(faults.length, "thing")} to put right`,
    ...faults.map(({ subject, text, next }) =>
      part(`✗ ${literal(subject)}`, sections(literal(text), next !== null && nextStep(next))),
    ),
    table(["Passed", "Detail"], sound),
  );
}
