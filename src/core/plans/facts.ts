// What the operator should see of a task before it is imported.
import { criteriaOf } from "../contract";
import { listed } from "../text";

type Facts = {
  after: number[];
  allow: string[];
  criteria: string[];
  project: string | null;
  reads: string[];
};

/** What it would be granted comes first, since a front end may cut a long line. */
export function importFacts({ after, allow, criteria, project, reads }: Facts): string[] {
  const commands = criteriaOf(criteria).flatMap((one) => (one.kind === "run" ? one.command : []));
  return [
    ...allow.map((permission) => `may cross ${permission}`),
    ...commands.map((command) => `checked by running: ${command}`),
    ...(project === null ? [] : [`in ${project}`]),
    ...reads.map((name) => `may read ${name}`),
    ...(after.length === 0 ? [] : [`after ${listed(after.map(String), 8)}`]),
  ];
}
