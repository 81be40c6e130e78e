// The secrets that set-up may be given: which it needs, and where their values come from.
import { join } from "node:path";
import { storedSecretName } from "../../core/decisions/grants";
import { withoutLogins } from "../../core/text";
import { allOf } from "../../core/toolchains/table";
import { grantsOf, type Host, type HostPaths } from "./host";
import { textOf, toolSettings, variablesIn } from "./tool-settings";

const CARRIES_A_LOGIN = /auth|token|password|\/\/[^/\s]*@/i;

/** Some tools look for a registry's login in a variable that is named after the registry. */
function byConvention({ env, project }: HostPaths): string[] {
  const logins = allOf("namedLogins");
  const files = logins.flatMap((one) => one.files);
  const settings = files.map((name) => textOf(join(project.root, name))).join("\n");
  const words = settings.toUpperCase().replaceAll("-", "_").split(/\W+/);
  const prefixes = logins.map(({ prefix }) => prefix).join("|");
  const login = new RegExp(`^(?:${prefixes})_(\\w+)_(?:USERNAME|PASSWORD|TOKEN)$`);
  return Object.keys(env).filter((name) => words.includes(login.exec(name)?.[1] ?? " "));
}

/** Read from the operator's checkout, so that no change can ask for a variable of its choice. */
export function secretsNamedByProject(host: HostPaths): string[] {
  const named = allOf("loginFiles")
    .flatMap((name) => textOf(join(host.project.root, name)).split("\n"))
    .filter((line) => !/^\s*[#;]/.test(line) && CARRIES_A_LOGIN.test(line))
    .flatMap(variablesIn);
  return [...new Set([...named, ...byConvention(host)])];
}

/** An authentication error. A bare status number is not enough: it may be a count of packages. */
const AUTH_ERROR =
  /\b(E|FETCH_|(HTTP\S*|status|code|error):? )40[13]\b|unauthori[sz]ed|40[13] forbidden/i;
/** A "not found" error, which registries also give for a private package. */
const UNKNOWN = /\b(E|FETCH_)404\b|404 not found|authenticat|credential/i;

/** The secrets, not yet granted, that would explain this set-up failure. */
export function wantedSecrets(host: Host, output: string): string[] {
  const inVariables = Object.entries(host.env).flatMap(([name, value = ""]) =>
    allOf("registryVariables").includes(name.toUpperCase()) && withoutLogins(value) !== value
      ? { name, host: /@([\w.-]+)/.exec(value)?.[1] }
      : [],
  );
  const ofOperator = [...toolSettings(host).flatMap(({ tokens }) => tokens), ...inVariables]
    .filter(({ host: registry = "" }) => output.includes(registry))
    .map(({ name }) => name);
  const { setupSecrets } = grantsOf(host);
  return [...secretsNamedByProject(host), ...ofOperator].filter(
    (name) =>
      !setupSecrets.includes(name) &&
      (AUTH_ERROR.test(output) || UNKNOWN.test(output) || output.includes(name)),
  );
}

type Keeper = HostPaths & Pick<Host, "storedKeys" | "settings">;

export function secretValue(host: Keeper, name: string): string | undefined {
  const inSettings = (): string | undefined =>
    toolSettings(host)
      .flatMap(({ tokens }) => tokens)
      .find((token) => token.name === name)?.value;
  const stored = host.storedKeys?.get(storedSecretName(host.project.root, name));
  return stored || host.env[name] || inSettings();
}

/** The granted secrets that this process has. */
export function setupSecretsOf(host: Keeper): Record<string, string> {
  const found = grantsOf(host).setupSecrets.flatMap((name) => {
    const value = secretValue(host, name);
    return value ? [[name, value] as const] : [];
  });
  return Object.fromEntries(found);
}

/** Whether a set-up that ran with no secrets failed because it needed them. */
export function lackedSecrets(host: Host, output: string): boolean {
  const { setupSecrets } = grantsOf(host);
  const isRefused = AUTH_ERROR.test(output);
  return setupSecrets.some((name) => isRefused || output.includes(name));
}
