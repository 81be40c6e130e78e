// The stored state of a task's pull request. The forge is the authority, and is read before acting.
import * as z from "zod";
import { type Change, changeSchema, type Task } from "../tasks/task";
import { type BranchRules, type MergeMethod, mergeMethods } from "./forge";

/** `round` is the last builder round that the commit includes. */
const branchTipSchema = z.object({
  commit: z.string(),
  change: changeSchema,
  round: z.number(),
  atMs: z.number(),
});

export const pullStateSchema = z.object({
  /** Such as github.com/owner/name. It is null until the forge has been reached. */
  repository: z.string().nullable().default(null),
  /** The repository that holds its branch, if that is another. */
  fork: z.string().optional(),
  branch: z.string(),
  number: z.number().nullable().default(null),
  url: z.string().nullable().default(null),
  /** What the branch should hold, and the snapshot and round that it comes from. */
  change: changeSchema,
  work: z.string(),
  round: z.number(),
  /** It must be rebased on the current trunk before it goes further. */
  isOutdated: z.boolean().default(false),
  updates: z.number().default(0),
  /** The commit made for the branch, which is on record before it is pushed. */
  made: branchTipSchema.nullable().default(null),
  /** The branch's tip, as last confirmed. */
  pushed: branchTipSchema.nullable().default(null),
  /** A person has pushed to the branch, so closing the pull request does not delete it. */
  isShared: z.boolean().default(false),
  /** The way that it will be merged needs a single commit, so each push replaces the last. */
  isOneCommit: z.boolean().optional(),
  /** The ways of merging that the forge seemed to allow, and then refused. */
  refusedMethods: z.array(z.enum(mergeMethods)).optional(),
  /** A tip that CI has failed, or that cannot be merged. It gets a successor even with the same files. */
  failedTip: z.string().nullable().default(null),
  /** The title that was last written. */
  title: z.string().optional(),
  /** The digest of the description that was last written. */
  described: z.string().nullable().default(null),
  /** The last round that its reviewers have been told of. */
  announced: z.number().default(0),
  /** The keys of the remarks that the builder has been given. */
  heard: z.array(z.string()).default([]),
  checksSeen: z.object({ key: z.string(), atMs: z.number() }).nullable().default(null),
  /** What the guards examined, once they have passed. */
  cleared: z.string().nullable().default(null),
  /** The tip that the forge has been asked to merge, until the answer is known. */
  handedOver: z.string().nullable().default(null),
  /** From just before the merge queue is asked. The request has a ticket until it is granted. */
  queued: z
    .object({ ticket: z.string().nullable(), isAnswered: z.boolean() })
    .nullable()
    .default(null),
  /** Millwright is closing it, so finding it closed does not cancel the task. */
  isWithdrawn: z.boolean().default(false),
  /** Trunk before the merge, if a person made that several commits. */
  trunkBefore: z.string().optional(),
});

export type PullState = z.infer<typeof pullStateSchema>;

export type PullRequest = PullState & {
  id: number;
  taskId: number;
  isOver: boolean;
  /** When to poll it next. `nudges` counts the requests to poll sooner. */
  lookAtMs: number;
  nudges: number;
};

export function isAtForge({ wait }: Task): boolean {
  return wait?.wake.by === "forge";
}

/** Whether it was made from the work that the task has now. */
export function carriesWorkOf({ work, round }: PullRequest, { build, progress }: Task): boolean {
  return work === build.work?.commit && round === progress.rounds;
}

/** Whether the branch holds what it should. */
export function isPublished({ pushed, change, failedTip }: PullRequest): boolean {
  return pushed !== null && isSameChange(pushed.change, change) && pushed.commit !== failedTip;
}

export function mergeMethodOf(
  { refusedMethods = [] }: PullRequest,
  { methods }: BranchRules,
): MergeMethod | undefined {
  return methods.find((method) => !refusedMethods.includes(method));
}

export function isSameChange(a: Change, b: Change): boolean {
  return a.tree === b.tree && a.base.commit === b.base.commit;
}

/** A bare number would be taken for a task's. */
export const pullName = ({ number }: { number: number }): string => `pull request ${number}`;

/** The gate name under which the guards' and the merge's results are recorded. */
export const PULL_REQUEST_GATE = "pull-request";
