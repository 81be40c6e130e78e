// A gate's notes, which are stored with its verdict.
import * as z from "zod";
import { flowSchema } from "../browser/plan";
import { proposedNoteSchema } from "../learning/lessons";
import { clip, oneLine } from "../text";
import { type Finding, findingSchema, findingWords } from "../workflows/outputs";
import { proofSchema } from "./proof";

const debtSchema = z.object({
  /** One line. An open debt with the same text is not recorded again. */
  text: z.string(),
  detail: z.string().optional(),
});
export type Debt = z.infer<typeof debtSchema>;

export function debtFor(finding: Finding): Debt {
  const words = findingWords(finding);
  return { text: clip(oneLine(words), 200), detail: words };
}

export const notesSchema = z.object({
  /** Findings that do not block. They go to the backlog when the change lands. */
  debts: z.array(debtSchema).optional(),
  /** What the gate could not look at, a sentence each. */
  notVerified: z.array(z.string()).optional(),
  /** The acceptance criteria that it judged, by number. */
  criteria: z
    .array(z.object({ id: z.number(), met: z.boolean(), evidence: z.string() }))
    .optional(),
  /** What the next round must answer. */
  findings: z.array(findingSchema).optional(),
  /** The builder's notes that the reviewer has accepted, word for word. */
  acceptedNotes: z.array(proposedNoteSchema).optional(),
  /** The folders that hold the browser's pictures, and the visual reviewers' findings. */
  pictures: z
    .object({
      after: z.string(),
      before: z.string().nullable(),
      cited: z.array(z.object({ file: z.string(), text: z.string() })).optional(),
    })
    .optional(),
  /** The proposed flows that passed. */
  flows: z.array(flowSchema).optional(),
  proof: proofSchema.optional(),
  /** What the change does to the values that older tests expect, a sentence each. */
  editedExpectations: z.array(z.string()).optional(),
  /** For the scorecard: what the change does to the tests, dependencies and public surface. */
  tallies: z
    .array(
      z.object({
        of: z.enum(["tests", "dependencies", "surface"]),
        how: z.enum(["added", "removed", "changed"]),
        count: z.number(),
        /** The first few. */
        names: z.array(z.string()),
      }),
    )
    .optional(),
});

export type Notes = z.infer<typeof notesSchema>;
