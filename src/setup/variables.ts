// Which variables a failed check may be offered, for the config's `env`.
import { namesASecret } from "../core/secrets/classify";
import { isTest } from "./choose-checks";
import {
  isPlainVariable,
  looksLikeCheck,
  NEEDS_SHELL,
  type ProjectCommand,
} from "./shell-commands";

export type Variables = Record<string, string>;

/** What CI and the hooks set whenever they run tests. The first value of each counts. */
export function testVariables(commands: ProjectCommand[]): Variables {
  const tests = commands
    .filter(({ unfit = NEEDS_SHELL }) => unfit === NEEDS_SHELL)
    .filter((one) => looksLikeCheck(one) && isTest({ name: one.command }));
  const all = tests.flatMap(({ variables = {} }) => Object.entries(variables));
  return Object.fromEntries(all.filter(isPlainVariable).toReversed());
}

/** The config may be committed, so only a short word or number will do, and never a secret's. */
export function shareableVariables(env: NodeJS.ProcessEnv, names: string[]): Variables {
  const own = names.map((name): [string, string] => [name, env[name] ?? ""]);
  const isShareable = ([name, value]: [string, string]): boolean =>
    !namesASecret(name) && /^([a-z_-]{1,16}|\d{1,5})$/i.test(value);
  return Object.fromEntries(own.filter(isPlainVariable).filter(isShareable));
}
