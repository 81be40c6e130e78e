import * as z from "zod";

/** What a role returns. These shapes are public: a field added to one must be optional. */
export const builderReportSchema = z.object({
  status: z.enum(["done", "escalate"]),
  summary: z.string(),
  decisions: z.array(z.object({ question: z.string(), choice: z.string() })).optional(),
  notVerified: z.array(z.string()).optional(),
});

const evidenceSchema = z.union([
  z.object({ path: z.string(), line: z.number(), quote: z.string() }),
  z.object({ check: z.string() }),
]);

export const reviewSchema = z.object({
  verdict: z.enum(["APPROVED", "REVISE"]),
  findings: z.array(z.object({ path: z.string(), line: z.number(), problem: z.string() })),
  criteria: z
    .array(z.object({ id: z.number(), met: z.boolean(), evidence: evidenceSchema.optional() }))
    .optional(),
});

export const outputSchemas = { report: builderReportSchema, review: reviewSchema };

export type OutputName = keyof typeof outputSchemas;
export type BuilderReport = z.infer<typeof builderReportSchema>;
export type Review = z.infer<typeof reviewSchema>;
