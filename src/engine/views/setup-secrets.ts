import { grantsOf } from "../../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../../sessions/access/setup-secrets";
import type { Line } from "../line";
import { openSite } from "../site";

/** Those that are granted or that the project's settings name, and that this process lacks. */
export function missingSetupSecrets(line: Line, projectId: number): string[] {
  const site = openSite(line, projectId);
  const names = [...grantsOf(site).setupSecrets, ...secretsNamedByProject(site)];
  return names.filter((name) => secretValue(site, name) === undefined);
}
