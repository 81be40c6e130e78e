// The secrets that the engine knows by value, and text without them.
import { readProjectConfig } from "../../config/project-config";
import { unlessRefused } from "../../core/refusal";
import { redacted, redactorOf, type Secret, textsIn } from "../../core/secrets/secret";
import { Scanner } from "../../gates/leaks/scanner";
import { upstreamRef } from "../../git/remote";
import { setupSecretsOf } from "../../sessions/access/setup-secrets";
import { secretsFrom } from "../../sessions/secrets/known";
import type { Project } from "../../store/projects";
import type { HomeContext } from "./context";
import { readOnBranch, repositoryOf, trunkOf, usableSettings } from "./project-context";

/** With a project, that one's copied files count. Without, every project's do. */
type Scope = HomeContext & { project?: Project; trunk?: string };

/** Cached, since the editor gives sign-in tokens only asynchronously. */
const signIns = new Map<string, string>();

export function rememberSignIn(host: string, token: string): void {
  signIns.set(host, token);
}

/** By host. */
export const rememberedSignIns = (): ReadonlyMap<string, string> => signIns;

/** With `text`, only those that it holds. The values are never stored, and never shown. */
export function knownSecrets(scope: Scope, text?: string): Secret[] {
  const projects = scope.project ? [scope.project] : scope.store.projects.all();
  const named = [...signIns].map(([host, token]) => [`sign-in to ${host}`, token] as const);
  const storedKeys = new Map([...scope.storedKeys, ...named]);
  const machine = { env: scope.env, storedKeys, settings: usableSettings(scope) };
  return projects.flatMap((project) => {
    const repository = repositoryOf(scope, project);
    const branch =
      scope.trunk ??
      unlessRefused(() => trunkOf(scope.home, repository, project)) ??
      project.defaultTrunk;
    const config = unlessRefused(() =>
      readOnBranch(scope.home, repository, branch, readProjectConfig),
    );
    const upstream = config?.land.via === "pull-request" ? [upstreamRef(branch)] : [];
    const trunk = [...upstream, `refs/heads/${branch}`];
    const { settings } = machine;
    const granted =
      settings && unlessRefused(() => setupSecretsOf({ ...machine, settings, project }));
    const ofProject = { repository, trunk, copy: config?.copy ?? [], setupSecrets: granted ?? {} };
    return secretsFrom({ ...machine, ...ofProject }, text);
  });
}

/** A copy of plain data in which no text holds the value of a known secret. */
export function withoutKnownSecrets<T>(scope: Scope, data: T): T {
  const held = knownSecrets(scope, textsIn(data).join("\n"));
  return held.length === 0 ? data : redacted(data, redactorOf(held));
}

/** For text that no gate reads, on its way to the work branch, a forge or the chat. */
export function withoutSecrets(scope: Scope, text: string): string {
  return new Scanner(scope.installation.dist, []).withoutSecrets(withoutKnownSecrets(scope, text));
}
