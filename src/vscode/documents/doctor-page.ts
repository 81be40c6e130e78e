import { section, sections } from "../../core/prompt";
import { plural } from "../../core/text";
import type { Finding } from "../../engine/views/doctor";
import { literal } from "../text";
import { table } from "./task-page";

export function doctorPage(findings: Finding[]): string {
  const faults = findings.filter(({ ok }) => !ok);
  const sound = findings.filter(({ ok }) => ok).map(({ subject, text }) => [`✓ ${subject}`, text]);
  return sections(
    faults.length === 0 ? "# Ready to run" : `# ${plural(faults.length, "thing")} to put right`,
    ...faults.map(({ subject, text, next }) =>
      section(`✗ ${literal(subject)}`, `${literal(text)}\n\n> **Next:** ${literal(next ?? "")}`),
    ),
    table(["In order", ""], sound),
  );
}
