import * as z from "zod";
import { triageSchema } from "../decisions/triage";
import { proposedNoteSchema } from "../learning/lessons";
import { planSchema } from "../plans/plan";
import { findingSchema } from "./findings";

const reasonSchema = z.object({
  path: z.string(),
  line: z.number().optional(),
  reason: z.string(),
});
export type Reason = z.infer<typeof reasonSchema>;

/** A reason holds in later rounds, until its place is given another. */
export function withEarlierReasons(earlier: Reason[], later: Reason[] = []): Reason[] {
  return [
    ...new Map([...earlier, ...later].map((one) => [`${one.path}:${one.line}`, one])).values(),
  ];
}

/** What a role returns. These shapes are public: a field added to one must be optional. */
const givenReportSchema = z.object({
  status: z.enum(["done", "escalate"]),
  summary: z.string(),
  /** For the commit. The engine makes it fit the project's convention. */
  subject: z.string().optional(),
  decisions: z.array(z.object({ question: z.string(), choice: z.string() })).optional(),
  notVerified: z.array(z.string()).optional(),
  /** For the project's memory. Those that the reviewer accepts are filed once the change has landed. */
  notes: z.array(proposedNoteSchema).optional(),
  /** One for each finding of the last review, by its number. */
  answers: z.array(z.object({ finding: z.number(), answer: z.string() })).optional(),
  /** The concept sweep's places that were left as they are. With no line, all those in the file. */
  unchanged: z.array(reasonSchema).optional(),
  /** For the repository's pull request template: answers by heading, and the labels of boxes to tick. */
  template: z
    .object({
      sections: z.array(z.object({ heading: z.string(), text: z.string() })).optional(),
      ticked: z.array(z.string()).optional(),
    })
    .optional(),
});

/** As it is stored. */
export const builderReportSchema = givenReportSchema.extend({
  /** The schema was enforced, and the builder did not say whether it had made any decisions. */
  lacksDecisions: z.boolean().optional(),
});
export type BuilderReport = z.infer<typeof builderReportSchema>;

const evidenceSchema = z.union([
  z.object({ path: z.string(), line: z.number(), quote: z.string() }),
  z.object({ check: z.string() }),
]);

export const reviewSchema = z.object({
  verdict: z.enum(["APPROVED", "REVISE"]),
  /** A finding blocks unless it is marked as style. */
  findings: z.array(findingSchema.extend({ severity: z.enum(["blocking", "style"]).optional() })),
  criteria: z
    .array(z.object({ id: z.number(), met: z.boolean(), evidence: evidenceSchema.optional() }))
    .optional(),
  /** The builder's notes that later builders may read, by number. The others are not filed. */
  acceptedNotes: z.array(z.number()).optional(),
  notVerified: z.array(z.string()).optional(),
});

/** A role adds fields of its own. */
const conclusionSchema = z.object({ summary: z.string() });

export const outputSchemas = {
  conclusion: conclusionSchema,
  plan: planSchema,
  report: givenReportSchema,
  review: reviewSchema,
  triage: triageSchema,
};

export type OutputName = keyof typeof outputSchemas;
export type Outputs = { [Name in OutputName]: z.infer<(typeof outputSchemas)[Name]> };
export type Review = Outputs["review"];
export type Evidence = z.infer<typeof evidenceSchema>;
