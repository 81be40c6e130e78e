// What each gate is called on screen. Its id stays in workflows, JSON and the builder's feedback.
import { fieldLabel } from "../text";

const TITLES: Record<string, string> = {
  changed: "Something changed",
  secrets: "No known secret",
  "conflict-markers": "No conflict markers",
  report: "The builder's report",
  "protected-paths": "Protected files untouched",
  criteria: "Acceptance criteria",
  leaks: "No leaks",
  "auto-run": "Files that run by themselves",
  "weakened-tests": "Tests not weakened",
  boundaries: "Dependencies and interfaces",
  "concept-sweep": "Related code updated",
  checks: "Your checks",
  "criteria-commands": "The criteria's commands",
  "regression-test": "A test for the bug",
  proof: "Proof",
  generators: "Generated files current",
  "build-leaks": "No leaks in the build",
  "soft-checks": "Your optional checks",
  browser: "Browser check",
  judge: "Criteria in words",
  jury: "Quick reviews",
  "qa-flows": "Browser flows",
  lenses: "Visual review",
  review: "Review",
  "pull-request": "The pull request's checks",
};

export function gateTitle(id: string): string {
  return TITLES[id] ?? fieldLabel(id);
}
