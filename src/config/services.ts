// The `services` key of a project's config.
import * as z from "zod";
import { ACCOUNT_NAME, BUILT_IN } from "../core/services/built-in";
import { BUILT_IN_NAMES, type Service, SERVICE_NAME } from "../core/services/service";
import { command, durationMs, oneOf, text, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const accountName = text.pipe(
  z
    .string()
    .regex(ACCOUNT_NAME, "expected a name of letters, digits, dots, dashes and underscores"),
);

const entrySchema = mapping({
  use: oneOf(...BUILT_IN_NAMES)
    .optional()
    .describe("A built-in server. If left out, the service's own name."),
  start: command
    .optional()
    .describe("For any other server, the command that runs it in the worktree."),
  ready: z
    .union(
      [
        command.transform((run) => ({ run })),
        mapping({ log: command.describe("It is ready once it prints this text.") }),
      ],
      {
        error: "expected a command, or { log: TEXT }",
      },
    )
    .optional()
    .describe("A command that succeeds once it is ready. If left out, its port must answer."),
  prepare: command
    .optional()
    .describe("Runs once on the fresh data when all services are ready, such as your migrations."),
  port: z
    .int()
    .min(1024)
    .max(65535)
    .optional()
    .describe("Where it listens in the sandbox on Linux. Its usual port if left out."),
  user: accountName
    .optional()
    .describe(
      "A PostgreSQL superuser to create, `postgres` if left out. Any password is accepted.",
    ),
  databases: z
    .array(accountName)
    .optional()
    .describe("PostgreSQL databases to create. The variables name the first."),
  env: z
    .record(variableName, text)
    .optional()
    .describe("The variables that point at it. `$SERVICE_PORT` in a value is filled in."),
  timeout: durationMs.prefault("60s").describe("How long it may take to be ready."),
});

type Entry = z.infer<typeof entrySchema>;

/** Below the ports that the system hands out, such as a session's `PORT`. */
const FIRST_SPARE_PORT = 20_000;

function builtInOf(name: string, { use, start }: Entry): Service["use"] {
  const named = BUILT_IN_NAMES.find((one) => one === name.toLowerCase());
  return use ?? (start === undefined ? named : undefined);
}

function faultOf(name: string, entry: Entry, others: Entry[]): string | undefined {
  const use = builtInOf(name, entry);
  if (!SERVICE_NAME.test(name)) return "expected a name of letters, digits and dashes";
  if ((use === undefined) === (entry.start === undefined))
    return `expected either "start: COMMAND" or "use: ${BUILT_IN_NAMES.join('" or "use: ')}"`;
  if (use !== "postgres" && (entry.user ?? entry.databases) !== undefined)
    return '"user" and "databases" are for the built-in postgres';
  if (entry.port !== undefined && others.some(({ port }) => port === entry.port))
    return `another service has the port ${entry.port}`;
  return undefined;
}

function filledIn(entries: [string, Entry][]): Service[] {
  const taken = new Set(entries.flatMap(([, { port }]) => port ?? []));
  const claim = (usual = FIRST_SPARE_PORT): number => {
    let port = taken.has(usual) ? FIRST_SPARE_PORT : usual;
    while (taken.has(port)) port += 1;
    taken.add(port);
    return port;
  };
  const named = new Set(entries.flatMap(([, { env = {} }]) => Object.keys(env)));
  return entries.map(([name, entry]) => {
    const use = builtInOf(name, entry);
    const builtIn = use && BUILT_IN[use];
    const address = !entry.env && builtIn && { [builtIn.addressVariable]: builtIn.address(entry) };
    // Of two servers of one kind, the first has the usual variables.
    const usual = Object.entries({ ...builtIn?.clientVariables(entry), ...address }).filter(
      ([variable]) => !named.has(variable),
    );
    for (const [variable] of usual) named.add(variable);
    return {
      name,
      use,
      start: builtIn?.start(entry) ?? entry.start ?? "",
      ready: entry.ready ?? { log: builtIn?.readyLog },
      prepare: entry.prepare,
      port: entry.port ?? claim(builtIn?.port),
      env: { ...Object.fromEntries(usual), ...entry.env },
      timeoutMs: entry.timeout,
    };
  });
}

export const servicesSchema = z
  .record(z.string(), entrySchema)
  .superRefine((entries, context) => {
    Object.entries(entries).forEach(([name, entry], index) => {
      const message = faultOf(name, entry, Object.values(entries).slice(0, index));
      if (message) context.addIssue({ code: "custom", path: [name], message });
    });
  })
  .transform((entries) => filledIn(Object.entries(entries)))
  .prefault({});
