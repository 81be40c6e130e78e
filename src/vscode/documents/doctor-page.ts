import { sections } from "../../core/markdown";
import { plural } from "../../core/text";
import type { Finding } from "../../engine/api/views/doctor";
import { literal } from "../state/text";
import { nextStep, part, table } from "./markdown";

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
