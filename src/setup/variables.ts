// Which variables a failed check may be offered, for the config's `env`.
import { secretsOfSetting } from "../core/secrets/classify";
import { isTest } from "./choose-checks";
import { looksLikeCheck, type ProjectCommand } from "./shell-commands";

export type Variables = Record<string, string>;

/** An address could lead to a server of the operator's. A service sets its own. */
const NAMES_A_SERVER = /(^|_|^PG)(HOST|HOSTNAME|PORT|URL|URI|DSN|ADDR|SERVER|SOCKET|PROXY)(_|$)/i;
const NAMES_THE_MACHINE = /^(PATH|HOME|CI|GITHUB_\w+)$/;

function settable(variables: Variables): [string, string][] {
  return Object.entries(variables).filter(
    ([name, value]) =>
      /^[A-Z_]\w*$/i.test(name) &&
      !NAMES_A_SERVER.test(name) &&
      !NAMES_THE_MACHINE.test(name) &&
      !/^$|[$`\n]|:\/\/|localhost|127\.0\.0\.1/.test(value),
  );
}

/** What CI and the hooks set when they run tests. The first value of each counts. */
export function testVariables(commands: ProjectCommand[]): Variables {
  const tests = commands.filter((one) => looksLikeCheck(one) && isTest({ name: one.command }));
  const all = tests.flatMap(({ variables = {} }) => settable(variables));
  return Object.fromEntries(all.toReversed());
}

/** The config may be committed, so none is a secret. */
export function shareableVariables(env: NodeJS.ProcessEnv, names: string[]): Variables {
  const own = settable(Object.fromEntries(names.map((name) => [name, env[name] ?? ""])));
  return Object.fromEntries(own.filter((one) => secretsOfSetting(...one).length === 0));
}
