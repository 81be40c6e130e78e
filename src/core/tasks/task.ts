import * as z from "zod";
import { sizes, type Tier, tierSchema } from "../capacity/sizing";
import { lossSchema } from "../changes/losses";
import { itemSchema } from "../workflows/conclusion";
import { builderReportSchema } from "../workflows/outputs";
import type { Wait } from "./wait";

export const taskStates = [
  "queued",
  "running",
  "landing",
  "waiting",
  "done",
  "failed",
  "cancelled",
] as const;
export type TaskState = (typeof taskStates)[number];

export const tipSchema = z.object({ commit: z.string(), tree: z.string() });
export type Tip = z.infer<typeof tipSchema>;

/** A commit on top of `base`, which is a commit of trunk or of the merge queue's stack. */
export const changeSchema = tipSchema.extend({ base: tipSchema });
export type Change = z.infer<typeof changeSchema>;

const seedSchema = z.intersection(
  z.object({ summary: z.string() }),
  z.union([
    z.object({ revert: z.string() }),
    z.object({ commit: z.string(), base: z.string() }),
    z.object({ files: z.record(z.string(), z.string()) }),
  ]),
);
export type Seed = z.infer<typeof seedSchema>;

/** Stands for the builder of a change that the engine made from a seed. */
export const NO_BUILDER = { model: "none", lineage: "none", isEngine: true };

/** A branch that somebody else wrote, as it was when it was submitted. */
const submittedSchema = z.object({
  branch: z.string(),
  commit: z.string(),
  /** Each as `Name <address>`. The first wrote most of its commits. */
  authors: z.array(z.string()),
  signers: z.array(z.string()),
  /** It is judged, and neither put right nor landed. */
  isCheckOnly: z.boolean(),
});
export type Submitted = z.infer<typeof submittedSchema>;

/** What a task was filed for. No move changes it. */
export const originSchema = z.object({
  firstPhase: z.string(),
  /** Takes the first phase in place of the workflow's own role. */
  role: z.string().nullable(),
  /** The items that the operator named for its first phase. */
  given: z.array(z.string()),
  /** For the item of another task: which one, and after which of that task's rounds it began. */
  item: itemSchema.nullable(),
  afterRound: z.number(),
  /** The task that it refines or reworks. A plan takes that task's place among the dependencies. */
  standsFor: z.number().nullable(),
  /** The subject of a retrospective, or of a validation. */
  aboutTask: z.number().nullable(),
  aboutIdea: z.number().nullable(),
  /** The operator wrote it. It did not come from an issue, a plan or an agent. */
  isOwnWords: z.boolean().optional(),
  /** The program that filed it through MCP. */
  source: z.string().optional(),
  submitted: submittedSchema.optional(),
  /** The other projects whose trunks its agents may read. */
  reads: z.array(z.number()).optional(),
});

/** Where a task is in its workflow. */
export const progressSchema = z.object({
  phase: z.string(),
  stage: z.enum(["work", "install", "gates", "land"]),
  /** Goes up whenever the task starts afresh. A run made for an earlier attempt is not wanted. */
  attempt: z.number(),
  rounds: z.number(),
  /** The last round's session never finished, so the next session continues that round. */
  midRound: z.boolean(),
  /** How strong a builder it needs, and why. */
  tier: tierSchema,
  /** The tasks that run its items, while it waits for them. */
  itemTasks: z.array(z.number()),
  /** Its workflow's limits, which count the sessions after the one with the id `afterSession`. */
  limits: z
    .object({ usd: z.number().optional(), time: z.number().optional(), afterSession: z.number() })
    .nullable(),
  /** What the operator should know when reading its conclusions. */
  warnings: z.array(z.string()),
  /** The operator has allowed it to land. */
  approved: z.boolean(),
  /**
   * From when the operator takes it over until their edits are snapshotted. `worktreeId` is null
   * until that is ready, and `summary` until they hand it back to the gates.
   */
  takeOver: z
    .object({ worktreeId: z.number().nullable(), summary: z.string().nullable() })
    .optional(),
});

/** What bounds a task's loops. A retry by the operator resets all of it. */
export const countersSchema = z.object({
  failedRounds: z.number(),
  freeRounds: z.number(),
  /** Steps in a row that gave no usable result. */
  failures: z.number(),
  delays: z.number(),
  /** How often each phase has been entered. */
  visits: z.record(z.string(), z.number()),
  /** A sum that was set aside and could not pay for even one call. */
  tooLittleUsd: z.number(),
});

/** How a task's commit is worded, as settled when its latest candidate was made. */
const messageFormSchema = z.object({
  subject: z.string(),
  /** The subject's words in full, if they were cut short. */
  whole: z.string().optional(),
  /** The issues that it closes, where no pull request will say so. */
  closes: z.array(z.string()).optional(),
  maxLineLength: z.number().optional(),
  isSignedOff: z.boolean(),
  /** The subjects that the project's checks have refused. */
  refused: z.array(z.string()),
});
export type MessageForm = z.infer<typeof messageFormSchema>;

/** What a task's builder has made. */
export const buildSchema = z.object({
  /** The engine makes the first round's change from this, with no agent. */
  seed: seedSchema.nullable(),
  /** The latest snapshot of the builder's edits. */
  work: changeSchema.nullable(),
  /** That work on top of trunk, as the gates see it. */
  candidate: changeSchema.nullable(),
  /** Edits that a snapshot or a merge could not keep, in any round. Some may be restored since. */
  losses: z.array(lossSchema).optional(),
  report: builderReportSchema.nullable(),
  message: messageFormSchema.optional(),
  builtBy: z
    .object({ model: z.string(), lineage: z.string(), isEngine: z.boolean().optional() })
    .nullable(),
  /** The size that the latest builder was chosen for. */
  builtAs: z.enum(sizes).nullable(),
  /** The new dependencies that the engine has run the install command for. */
  installed: z.array(z.string()),
  failedInstalls: z.number(),
});

/** A spread drops this protected member, so only a move can make one `Task` from another. */
declare class Sealed {
  protected readonly isSealed: true;
}

export type Task = Sealed & Readonly<TaskFields>;

export type TaskFields = {
  /**
   * The number that people see. Another home, or a new store, uses the same numbers. Chores have
   * numbers of their own, so a higher one need not be younger.
   */
  id: number;
  /** Random, so it names the task outside the store. */
  uid: string;
  projectId: number;
  /** The branch that it builds on and lands on. Null for a task from before format 3, until an engine sets it. */
  target: string | null;
  title: string;
  workflow: string;
  priority: number;
  stream: string | null;
  fixesTrunk: boolean;
  /** The landed task that this one reverts. */
  undoes: number | null;
  /** The task whose item this is. They share one budget. */
  parent: number | null;
  /** The generation of the proposal that it builds or validates, or 0 if the operator filed it. */
  generation: number;
  /** Millwright filed it by itself, so the caps on self-filed work apply. */
  isSelfFiled: boolean;
  /** Nothing depends on it, so it is cancelled rather than left waiting for a person. */
  isAdvisory: boolean;
  /** Replaces the settings' budget for a task. */
  budgetUsd: number | null;
  state: TaskState;
  /** Set exactly when the task is waiting or failed. */
  wait: Wait | null;
  origin: Readonly<z.infer<typeof originSchema>>;
  progress: z.infer<typeof progressSchema>;
  counters: z.infer<typeof countersSchema>;
  build: z.infer<typeof buildSchema>;
  /** Null too for a task that is done and had nothing to land. */
  commit: string | null;
  createdAtMs: number;
  changedAtMs: number;
};

export function freshCounters(phase: string): Task["counters"] {
  const visits = { [phase]: 1 };
  return { failedRounds: 0, freeRounds: 0, failures: 0, delays: 0, visits, tooLittleUsd: 0 };
}

type Parts = Pick<Task, "origin" | "progress" | "counters" | "build">;

export function freshParts(phase: string, tier: Tier): Parts {
  return {
    origin: {
      firstPhase: phase,
      role: null,
      given: [],
      item: null,
      afterRound: 0,
      standsFor: null,
      aboutTask: null,
      aboutIdea: null,
    },
    progress: {
      phase,
      stage: "work",
      attempt: 1,
      rounds: 0,
      midRound: false,
      tier,
      itemTasks: [],
      limits: null,
      warnings: [],
      approved: false,
    },
    counters: freshCounters(phase),
    build: {
      seed: null,
      work: null,
      candidate: null,
      report: null,
      builtBy: null,
      builtAs: null,
      installed: [],
      failedInstalls: 0,
    },
  };
}

const edges: Record<TaskState, readonly TaskState[]> = {
  queued: ["running", "landing", "waiting", "failed", "cancelled"],
  running: ["landing", "queued", "waiting", "failed", "cancelled"],
  landing: ["done", "queued", "waiting", "failed", "cancelled"],
  waiting: ["queued", "running", "landing", "failed", "cancelled"],
  failed: ["queued", "landing", "cancelled"],
  cancelled: ["queued", "landing"],
  done: [],
};

/**
 * A commit reaches trunk only by way of `landing`, which a person who merges a pull request can
 * force from any state. A task with nothing to land can just end.
 */
export function mayMove(from: TaskState, to: TaskState, hasCommit = true): boolean {
  if (to === "done" && !hasCommit) return ["running", "waiting", "done"].includes(from);
  return from === to || edges[from].includes(to);
}

export function isCheckOnly({ origin }: Pick<Task, "origin">): boolean {
  return origin.submitted?.isCheckOnly === true;
}

export function isFinished(state: TaskState): boolean {
  return state === "done" || state === "cancelled";
}

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

/**
 * Whether a release without ids added it, so that its commit and its folders may bear only its
 * number. The migration made the id of such a task from its time and its number.
 */
export function predatesIds({ id, uid, createdAtMs }: Task): boolean {
  return uid === hex(createdAtMs, 12) + hex(id, 4);
}
