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
  read: z.array(z.string()).default([]),
  write: z.array(z.string()).default([]),
  hosts: z.array(z.string()).default([]),
  ports: z.array(z.int().min(1).max(65535)).default([]),
  sockets: z.array(z.string()).default([]),
  setupSecrets: z.array(variableName).default([]),
  mcpServers: z.array(z.string().regex(MCP_SERVER_NAME, "expected a server's name")).default([]),
});

export const settingsSchema = mapping({
  concurrency: z.int().min(1).max(64).default(3),
  keepAwake: z.boolean().default(true),
  /** Absent until the operator has been asked. */
  background: z.boolean().optional(),
  browserPath: z.string().min(1, "expected a program").optional(),
  retention: durationMs.prefault("30d"),
  limits: mapping({
    time: durationMs.prefault("60m"),
    silence: durationMs.prefault("15m"),
    turns: z.int().min(1).default(200),
  }).prefault({}),
  sandbox: mapping({
    mode: oneOf("required", "off").default("required"),
    grants: z.record(z.string(), grantsSchema).default({}),
  }).prefault({}),
  budget: mapping({
    sessionUsd: usd.refine((dollars) => dollars > 0, "expected more than zero").optional(),
    taskUsd: usd.default(10),
    dailyUsd: usd.default(50),
    streamUsd: usd.optional(),
    strict: z.boolean().default(false),
    subscriptions: z.boolean().default(false),
  })
    .transform(({ sessionUsd, ...rest }) => {
      return { ...rest, sessionUsd: sessionUsd ?? 5, hasOwnSessionCap: sessionUsd !== undefined };
    })
    .prefault({}),
  quota: mapping({ reserve: fraction.default(0.1), reviewReserve: fraction.default(0.1) }).prefault(
    {},
  ),
  autoQueue: mapping({
    enabled: z.boolean().default(false),
    validationsPerDay: z.int().min(0).max(100).default(3),
    dailyUsd: usd.default(2),
  }).prefault({}),
  forges: forgesSchema,
  jobs: jobsSchema,
  telegram: telegramSchema.optional(),
  executor: executorSchema.optional(),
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
