import * as z from "zod";
import { checkFailureSchema, type CheckVerdict } from "../verdicts/checks";
import { changeSchema, tipSchema } from "./task";

/** Ready changes stacked on trunk, each on the one before, and what is known of its prefixes. */
export const batchSchema = z.object({
  /** Names this batch's check runs. */
  id: z.string(),
  base: tipSchema,
  /** The digest of the set-up and checks that gave `good` and `bad`. */
  setupDigest: z.string(),
  entries: z.array(z.object({ taskId: z.number(), attempt: z.number(), change: changeSchema })),
  /** The longest prefix that passed. */
  good: z.number(),
  /** The shortest prefix that failed. */
  bad: z.object({ length: z.number(), failure: checkFailureSchema }).nullable(),
});

export type Batch = z.infer<typeof batchSchema>;
export type BatchEntry = Batch["entries"][number];

export type BatchMove =
  | { kind: "check"; length: number }
  | { kind: "blame"; bad: NonNullable<Batch["bad"]> }
  | { kind: "land" };

/** Checks the whole stack first, and bisects only when that fails. */
export function nextMove({ entries, good, bad }: Batch): BatchMove {
  if (bad === null) {
    return good === entries.length ? { kind: "land" } : { kind: "check", length: entries.length };
  }
  if (bad.length === good + 1) return { kind: "blame", bad };
  return { kind: "check", length: Math.floor((good + bad.length) / 2) };
}

export function withVerdict(batch: Batch, length: number, { failure }: CheckVerdict): Batch {
  return failure ? { ...batch, bad: { length, failure } } : { ...batch, good: length };
}

/** What is left to land once the culprit is out. Those behind it join the next batch. */
export function goodPrefix(batch: Batch): Batch | null {
  if (batch.good === 0) return null;
  return { ...batch, entries: batch.entries.slice(0, batch.good), bad: null };
}

export function entryAt(batch: Batch, length: number): BatchEntry {
  const entry = batch.entries[length - 1];
  if (!entry) throw new Error(`A batch of ${batch.entries.length} has no entry ${length}.`);
  return entry;
}
