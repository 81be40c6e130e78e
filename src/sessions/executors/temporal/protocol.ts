// The messages between an engine and a worker, sent through Temporal. Both sides validate them.
import * as z from "zod";
import { guideSchema, skillSchema } from "../../../core/guidance/guidance";
import { tokensSchema } from "../../../core/capacity/cost";
import { meterSchema } from "../../../core/capacity/meter";
import { lossSchema } from "../../../core/changes/losses";
import { OBJECT_ID } from "../../../core/commits/object-ids";
import { serviceSchema } from "../../../core/services/service";
import { endingSchema } from "../../../core/workflows/session";
import { runnerNames, runners } from "../../runners/table";

/** Temporal refuses a payload of 2 MiB. This leaves room for its wrapping and a piece of log. */
const MAX_PAYLOAD_BYTES = 1536 * 1024;
export const MAX_ATTEMPTS = 3;
export const MAX_LOG_BYTES = 32 * 1024 * 1024;

export const activities = {
  run: "millwright.run",
  tell: "millwright.tell",
  read: "millwright.read",
};

export function fitsPayload(value: unknown): boolean {
  return Buffer.byteLength(JSON.stringify(value)) <= MAX_PAYLOAD_BYTES;
}

const objectId = z.string().regex(OBJECT_ID);
const attempt = z.int().min(1).max(MAX_ATTEMPTS);
const workerName = z.string().regex(/^[\w.-]{1,64}$/);
const variables = z.record(z.string(), z.string());

/** The files and set-up for the worker's worktree. */
const sentFilesSchema = z.object({
  commit: objectId,
  trunk: objectId,
  /** `isTrunks` says that the change leaves what is installed as trunk has it. */
  setup: z.object({ command: z.string(), stamp: z.string(), isTrunks: z.boolean() }).nullable(),
});
export type SentFiles = z.infer<typeof sentFilesSchema>;

/** It names a channel. The program, the endpoint and the key behind that name are the worker's. */
const agentJobSchema = z.object({
  kind: z.literal("agent"),
  channel: z.string(),
  work: z.object({
    runner: z.enum(runnerNames),
    instructions: z.string(),
    prompt: z.string(),
    access: z.enum(["none", "read", "edit"]),
    model: z.string(),
    outputSchema: z.record(z.string(), z.unknown()),
    allowance: z.object({
      usd: z.number().nullable(),
      price: z.nullable(tokensSchema),
      stopAtUse: z.number().nullable(),
      overage: z.boolean(),
      subscriptionOnly: z.boolean().optional(),
    }),
    ...(Object.assign({}, ...runners.map((runner) => runner.sentToWorkers)) as object),
    maxTurns: z.int().min(1).optional(),
    effort: z.enum(["low", "high"]).optional(),
    guides: z.array(guideSchema).optional(),
    skills: z.array(skillSchema).optional(),
    threadId: z.uuid().optional(),
    resumes: z.object({ threadId: z.uuid(), prompt: z.string() }).optional(),
  }),
  /** Such as the role and the round. */
  variables: z.record(z.string().startsWith("MILLWRIGHT_"), z.string()),
  limits: z.object({ timeMs: z.number().positive(), silenceMs: z.number().positive().nullable() }),
  hasStrictBudget: z.boolean(),
});
export type AgentJob = z.infer<typeof agentJobSchema>;

/** They run in turn in one worktree, since a check may need what an earlier one built. */
const checksJobSchema = z.object({
  kind: z.literal("checks"),
  checks: z.array(z.object({ name: z.string(), command: z.string() })),
});
export type ChecksJob = z.infer<typeof checksJobSchema>;

export const orderSchema = z.object({
  /** An order with services is 3 and an isolated one 4, so that a worker which would ignore that refuses it. */
  format: z.literal([2, 3, 4]),
  /** Its sessions get a repository, worktree and caches of their own. */
  isIsolated: z.boolean().optional(),
  /** Names the activity and the refs. */
  run: z.uuid(),
  /** Names the worker's folder for the project. */
  project: z.string().regex(/^\w[\w-]{0,99}$/),
  /** The files that were pushed. Released workers know the field by this name. */
  parcel: sentFilesSchema,
  env: variables,
  copy: z.array(z.string()),
  services: z.array(serviceSchema).default([]),
  commandTimeMs: z.number().positive(),
  needsSandbox: z.boolean(),
  job: z.discriminatedUnion("kind", [agentJobSchema, checksJobSchema]),
});
export type Order = z.infer<typeof orderSchema>;

/** What an attempt that started its agent has used. A cost of null is unknown. */
export const spendingSchema = z.object({
  attempt,
  worker: workerName,
  meter: meterSchema,
  costUsd: z.number().min(0).nullable(),
});
export type Spending = z.infer<typeof spendingSchema>;

/** Bytes of an attempt's log, from an offset. */
export const excerptSchema = z.object({ from: z.int().min(0), base64: z.string() });
export type Excerpt = z.infer<typeof excerptSchema>;

/** A heartbeat. Temporal keeps only the latest, so each one is complete. */
export const heartbeatSchema = z.object({
  attempt,
  worker: workerName,
  /** The worker's own task queue, which no other polls. Released engines know it by this name. */
  desk: z.string().max(300),
  log: excerptSchema,
  /** Of this attempt and those before it. */
  spent: z.array(spendingSchema).max(MAX_ATTEMPTS),
});
export type HeartbeatDetails = z.infer<typeof heartbeatSchema>;

export const resultSchema = z.object({
  /** For checks, that of the last command that ran. */
  ending: endingSchema.extend({ costUsd: z.number().min(0).nullable() }),
  /** The commit under the attempt's ref that holds a builder's edits. */
  edits: objectId.optional(),
  losses: z.array(lossSchema.pick({ kind: true, paths: true })).optional(),
  checked: z
    .object({
      tree: objectId,
      /** How many of the checks passed, in order. Null if the set-up command failed. */
      passed: z.int().min(0).nullable(),
      tests: z.int().min(0).nullable(),
      failedTests: z.array(z.string().max(200)).max(100).optional(),
    })
    .optional(),
});
export type Result = z.infer<typeof resultSchema>;

export const reportSchema = heartbeatSchema.extend({ result: resultSchema });
export type Report = z.infer<typeof reportSchema>;

const attemptName = z.object({ run: z.uuid(), attempt });
export const tellSchema = attemptName.extend({
  note: z.object({ id: z.int().min(0), text: z.string() }),
});
export const readSchema = attemptName.extend({ from: z.int().min(0) });
