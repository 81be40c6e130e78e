import * as z from "zod";
import { sharedBudgets } from "../capacity/budget";
import type { Obstacle } from "../refusal";
import { routes } from "../workflows/workflow";

/** What kind of session a task wants next. With no route, the task's size is the route. */
const needSchema = z.object({
  route: z.enum(routes).optional(),
  builds: z.boolean(),
  /** The names of the route's models that will not do. */
  avoid: z.array(z.string()).optional(),
});
export type Need = z.infer<typeof needSchema>;

export const obstacleSchema = z.object({ because: z.string(), next: z.string() });

/** `on` says who must act first. */
export const forgeHoldUpSchema = obstacleSchema.extend({
  on: z.enum(["forge", "people", "operator"]),
});
export type ForgeHoldUp = z.infer<typeof forgeHoldUpSchema>;

const wakeSchema = z.discriminatedUnion("by", [
  z.object({ by: z.literal("operator") }),
  z.object({ by: z.literal("ballot"), ballot: z.number() }),
  z.object({ by: z.literal("dependencies") }),
  /** The tasks that run its items have all finished. */
  z.object({ by: z.literal("items") }),
  /** Quota, budget and channel allow its next session. `atMs` is when that is expected. */
  z.object({
    by: z.literal("capacity"),
    need: needSchema,
    atMs: z.number().nullable(),
    isBrief: z.boolean(),
  }),
  /** The forge sync, which polls. */
  z.object({ by: z.literal("forge"), on: forgeHoldUpSchema.shape.on }),
  /** Any of these files changes, or a new engine starts. The check needs no process. */
  z.object({ by: z.literal("files"), paths: z.array(z.string()), fingerprint: z.string() }),
]);

/** The one way to wait: a reason, a next step, and what wakes the task. */
export const waitSchema = obstacleSchema.extend({
  wake: wakeSchema,
  /** The evidence behind the reason, such as a check's output or a builder's report. */
  detail: z.string().optional(),
  /** At a phase that the operator takes, its branches. */
  choices: z.array(z.string()).optional(),
  /** What is in the way, where that decides which button to offer. A `stopped` task can be retried. */
  topic: z
    .enum([
      "trunk",
      "taskBudget",
      "sharedBudget",
      "unknownCost",
      "capacity",
      "stopped",
      "takenOver",
      "access",
      "noBranch",
    ])
    .optional(),
  /** The line of the config, or of another of Millwright's files, that is likely at fault. */
  place: z.object({ file: z.string(), line: z.number(), column: z.number() }).optional(),
  /** The first of the operator's uncommitted files that are in the way. */
  clash: z.string().optional(),
  /** The setting of the shared budget that is spent. */
  budget: z.enum(sharedBudgets).optional(),
  /** Set if a timer retries it. While it is `quiet`, the operator is not alerted. */
  retries: z.enum(["quiet", "open"]).optional(),
  retryAtMs: z.number().optional(),
});

export type Wait = z.infer<typeof waitSchema>;
export type Wake = Wait["wake"];

export function forOperator(obstacle: Obstacle, detail?: string): Wait {
  return { ...obstacle, wake: { by: "operator" }, detail };
}

/** `applyHalt` sets the timer, unless the wait has one. */
export function withRetry(wait: Wait, retries: Wait["retries"] = "open"): Wait {
  return { ...wait, retries };
}

export function forOutage(because: string, detail?: string, wake: Wake = { by: "operator" }): Wait {
  const next = "It is tried again by itself, and no round is spent. Retry to try now.";
  return withRetry({ because, next, detail, wake }, "quiet");
}

export function onForge({ on, ...obstacle }: ForgeHoldUp): Wait {
  return { ...obstacle, wake: { by: "forge", on } };
}

export type Reason = Pick<Wait, "because" | "detail" | "topic" | "choices">;

export function onBallot({ id }: { id: number }, reason: Reason): Wait {
  const also = reason.topic === "stopped" ? " Or answer with a message. Its work is kept." : "";
  const next = `Vote on ballot ${id}.${also}`;
  return { ...reason, next, wake: { by: "ballot", ballot: id } };
}

export function ballotOf(wait: Wait | null): number | undefined {
  return wait?.wake.by === "ballot" ? wait.wake.ballot : undefined;
}

/** A timer, another task or a colleague will end these waits; the rest need the operator. */
export function needsOperator({ wake, retries }: Wait): boolean {
  if (retries === "quiet") return false;
  switch (wake.by) {
    case "operator":
    case "ballot":
    case "files":
      return true;
    case "dependencies":
    case "items":
      return false;
    case "capacity":
      return wake.atMs === null && !wake.isBrief;
    case "forge":
      return wake.on === "operator";
  }
}

type WaitKind = {
  /** Nothing but an answer ends it, so a message or an amendment puts the task back to work. */
  awaitsAnswer: boolean;
  canRetry: boolean;
  /** Completes a sentence that starts with the task's number. */
  words: string;
};

const kinds: Record<Wake["by"], WaitKind> = {
  operator: { awaitsAnswer: true, canRetry: true, words: "is waiting" },
  ballot: { awaitsAnswer: true, canRetry: false, words: "waits for your vote" },
  dependencies: { awaitsAnswer: false, canRetry: false, words: "waits for another task" },
  items: { awaitsAnswer: false, canRetry: false, words: "waits for its items" },
  capacity: { awaitsAnswer: false, canRetry: true, words: "is waiting" },
  forge: { awaitsAnswer: false, canRetry: true, words: "waits on its forge" },
  files: { awaitsAnswer: false, canRetry: true, words: "is waiting" },
};

export function kindOfWait({ wake }: Wait): WaitKind {
  return kinds[wake.by];
}

export function awaitsAnswer(wait: Wait | null): boolean {
  return wait !== null && kindOfWait(wait).awaitsAnswer;
}
