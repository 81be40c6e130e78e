import * as z from "zod";
import { MCP_SERVER_NAME } from "../core/decisions/grants";
import { FileMemo } from "../system/fingerprint";
import { channelsShape, resolveRouting } from "./channels";
import { executorSchema } from "./executor";
import { forgesSchema } from "./forges";
import { jobsSchema } from "./jobs";
import { durationMs, fraction, oneOf, usd, variableName } from "./scalars";
import { telegramSchema } from "./telegram";
import { mapping, parseYaml, readOptionalText } from "./yaml-file";

const grantsSchema = mapping({
  read: z.array(z.string()).default([]).describe("Files and folders that sessions may read."),
  write: z.array(z.string()).default([]).describe("Folders that sessions may write to."),
  hosts: z
    .array(z.string())
    .default([])
    .describe("Hosts that sessions may reach, such as `*.example.org`."),
  ports: z
    .array(z.int().min(1).max(65535))
    .default([])
    .describe("This machine's TCP ports that sessions may reach."),
  sockets: z.array(z.string()).default([]).describe("Unix sockets that sessions may use."),
  setupSecrets: z
    .array(variableName)
    .default([])
    .describe("Variables that only set-up gets, such as a registry's token."),
  mcpServers: z
    .array(z.string().regex(MCP_SERVER_NAME, "expected a server's name"))
    .default([])
    .describe("Your Claude Code MCP servers that builders may use."),
});

export const settingsSchema = mapping({
  concurrency: z
    .int()
    .min(1)
    .max(64)
    .default(3)
    .describe("How many tasks run at once, over all projects."),
  keepAwake: z.boolean().default(true).describe("Holds off idle sleep while work remains."),
  /** Absent until the operator has been asked. */
  background: z
    .boolean()
    .optional()
    .describe(
      "Whether work goes on after the editor closes. Set-up asks, and until then it does not.",
    ),
  browserPath: z
    .string()
    .min(1, "expected a program")
    .optional()
    .describe("The Chrome, Edge or Chromium for the browser gate. Detected if left out."),
  retention: durationMs
    .prefault("30d")
    .describe("How long finished tasks keep their logs, transcripts and refs."),
  limits: mapping({
    time: durationMs.prefault("60m").describe("The longest that it may run."),
    silence: durationMs
      .prefault("15m")
      .describe(
        "The longest that it may print nothing. One Claude Code command can be quiet for 10m.",
      ),
    turns: z
      .int()
      .min(1)
      .default(200)
      .describe("The most turns of Claude Code, or tool calls of an ACP agent."),
  })
    .prefault({})
    .describe("The bounds on one agent session."),
  sandbox: mapping({
    mode: oneOf("required", "off")
      .default("required")
      .describe("`off` lets agents and checks do whatever you can."),
    grants: z
      .record(z.string(), grantsSchema)
      .default({})
      .describe("What the sandbox lets through, by the project's path."),
  })
    .prefault({})
    .describe("What agents, set-up and checks can reach."),
  budget: mapping({
    sessionUsd: usd
      .refine((dollars) => dollars > 0, "expected more than zero")
      .optional()
      .describe(
        "For one session: 5 if left out. If you set it, a result that cost more is also refused.",
      ),
    taskUsd: usd.default(10).describe("For one task."),
    dailyUsd: usd.default(50).describe("For one day, which ends at local midnight."),
    streamUsd: usd.optional().describe("For one stream in one project. No limit if left out."),
    strict: z
      .boolean()
      .default(false)
      .describe("An unknown cost stops metered sessions until you retry."),
    subscriptions: z
      .boolean()
      .default(false)
      .describe("Budgets bind subscriptions too, at their API-price equivalent."),
  })
    .transform(({ sessionUsd, ...rest }) => {
      return { ...rest, sessionUsd: sessionUsd ?? 5, hasOwnSessionCap: sessionUsd !== undefined };
    })
    .prefault({})
    .describe("Limits in dollars on metered channels."),
  quota: mapping({
    reserve: fraction.default(0.1).describe("The share that is left for your own use."),
    reviewReserve: fraction
      .default(0.1)
      .describe("A further share, for reviewing what is already built."),
  })
    .prefault({})
    .describe("How much of a usage window is held back."),
  autoQueue: mapping({
    enabled: z.boolean().default(false).describe("Turns it on."),
    validationsPerDay: z
      .int()
      .min(0)
      .max(100)
      .default(3)
      .describe("How many proposals are checked in a day."),
    dailyUsd: usd
      .default(2)
      .describe("What self-filed work may spend in a day, over all projects."),
  })
    .prefault({})
    .describe("Lets Millwright queue its own proposals."),
  forges: forgesSchema.describe(
    "The forges that may be pushed to, by the host that your remote names.",
  ),
  jobs: jobsSchema.describe("Tasks that are filed at set times, by name."),
  telegram: telegramSchema
    .optional()
    .describe("A bot that brings ballots to your phone. Off if left out."),
  executor: executorSchema
    .optional()
    .describe("Sends sessions and checks to workers. If left out, all run on this machine."),
  ...channelsShape,
}).transform(({ channels, models, routing, ...rest }, context) => {
  const reserves = Object.values(channels).map(({ reserve }) => reserve ?? rest.quota.reserve);
  if (Math.max(...reserves) + rest.quota.reviewReserve >= 1) {
    context.addIssue({
      code: "custom",
      path: ["quota"],
      message: "the reserves leave nothing to build with",
    });
  }
  return { ...rest, ...resolveRouting({ channels, models, routing }, context) };
});

export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings(file: string, text: string): Settings {
  return parseYaml(file, text, settingsSchema);
}

const memo = new FileMemo<Settings>();

/** The machine's settings. The file is optional. Throws a refusal if it cannot be used. */
export function readSettings(file: string): Settings {
  return memo.get([file], () => parseSettings(file, readOptionalText(file)));
}
