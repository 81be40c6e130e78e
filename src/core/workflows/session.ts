import * as z from "zod";
import { denialSchema } from "../decisions/access";

/** What the sandbox refused it, that a grant would allow. */
const denials = z.array(denialSchema).optional();

export const outcomeSchema = z.discriminatedUnion("kind", [
  /** An agent ran to its end. `output` is unvalidated, and absent when it gave none. */
  z.object({ kind: z.literal("finished"), output: z.unknown().optional(), denials }),
  /** A shell command ran to its end. `hint` names the setting behind a sandbox denial. */
  z.object({
    kind: z.literal("exited"),
    code: z.number(),
    tail: z.string(),
    hint: z.string().nullable(),
    denials,
  }),
  z.object({
    kind: z.literal("rateLimited"),
    because: z.string(),
    resumesAtMs: z.number().nullable(),
  }),
  z.object({ kind: z.literal("outage"), because: z.string() }),
  /** The machine is at fault, not the work: no program, no sign-in, no credit, no sandbox. */
  z.object({ kind: z.literal("cannotRun"), because: z.string(), next: z.string() }),
  /** It crashed, was killed, went silent, or hit its cap on time or turns. */
  z.object({ kind: z.literal("failed"), because: z.string(), tail: z.string(), denials }),
  /** The supervisor stopped it: a usage window is nearly full, or its account is another one. */
  z.object({ kind: z.literal("halted"), because: z.string() }),
  /** It spent the money that was set aside for it. */
  z.object({ kind: z.literal("overBudget") }),
  z.object({ kind: z.literal("stopped") }),
  /** Its supervisor went away without writing an ending; `started` says whether work began. */
  z.object({ kind: z.literal("lost"), started: z.boolean() }),
]);

export const endingSchema = z.object({
  outcome: outcomeSchema,
  /** As the live process reported it. */
  model: z.string().nullable(),
  /** As the agent reported it. Null is unknown, never zero. */
  costUsd: z.number().nullable(),
  /** Ids of the operator's notes that the agent took while it ran. */
  heard: z.array(z.number()),
});

export type Outcome = z.infer<typeof outcomeSchema>;
export type Ending = z.infer<typeof endingSchema>;

/** One line of a session's event log. */
export const activitySchema = z.object({
  atMs: z.number(),
  kind: z.enum(["speech", "tool", "result", "error", "output", "operator", "notice"]),
  text: z.string(),
});

export type Activity = z.infer<typeof activitySchema>;
