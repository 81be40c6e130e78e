// A server that each builder and each run of the checks gets for itself, such as a database.
import * as z from "zod/mini";
import { VARIABLE_NAME } from "../decisions/grants";

export const BUILT_IN_NAMES = ["postgres", "redis"] as const;
export type BuiltInName = (typeof BUILT_IN_NAMES)[number];

/** It names a folder. */
export const SERVICE_NAME = /^[A-Za-z][\w-]{0,39}$/;

/** A service of the config, with all that a built-in one leaves out filled in. */
export const serviceSchema = z.object({
  name: z.string().check(z.regex(SERVICE_NAME)),
  use: z.optional(z.enum(BUILT_IN_NAMES)),
  start: z.string(),
  /** A command that succeeds, or text in its output. With neither, its port takes a connection. */
  ready: z.object({ run: z.optional(z.string()), log: z.optional(z.string()) }),
  /** Runs once on fresh data, when every service is ready. */
  prepare: z.optional(z.string()),
  /** Where it listens if the sandbox has a loopback of its own. */
  port: z.int(),
  env: z.record(z.string().check(z.regex(VARIABLE_NAME)), z.string()),
  timeoutMs: z.number(),
});

export type Service = z.infer<typeof serviceSchema>;

/** What goes under a service's name in the config, as far as Millwright proposes it. */
export type ProposedService = {
  port?: number;
  user?: string;
  databases?: string[];
  env?: Record<string, string>;
};

/** The variables that point at a service which listens on `port`. */
export function variablesAt({ env }: Pick<Service, "env">, port: number): Record<string, string> {
  const filled = (value: string): string =>
    value.replaceAll(/\$SERVICE_PORT\b|\$\{SERVICE_PORT\}/g, String(port));
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, filled(value)]));
}
