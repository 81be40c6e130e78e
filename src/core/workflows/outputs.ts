import * as z from "zod";
import { triageSchema } from "../decisions/triage";
import { proposedNoteSchema } from "../learning/lessons";
import { planSchema } from "../plans/plan";

export const findingSchema = z.object({ path: z.string(), line: z.number(), problem: z.string() });
export type Finding = z.infer<typeof findingSchema>;

/** A finding about no one place, such as an unmet criterion, has an empty path. */
export function findingWords({ path, line, problem }: Finding): string {
  return path === "" ? problem : `${path}:${line}: ${problem}`;
}

export function findingList(findings: readonly Finding[]): string {
  return findings.map((finding, at) => `${at + 1}. ${findingWords(finding)}`).join("\n");
}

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

// Handles fields that are missing from a result. A `command` agent may not know of a field, and the gates
// allow for that. Other runners enforce the schema, so there a missing field counts as not answered.

/** When a runner enforces the schema. One that checks afterwards pays for another turn. */
export type SchemaCheck = "none" | "whileWriting" | "afterwards";

type JsonSchema = { properties?: Record<string, unknown>; required?: string[] };

/** A gate asks for these by name, when there is something to answer or to explain. */
const ASKED_FOR = ["answers", "unchanged"];

const isList = (schema: unknown): boolean =>
  typeof schema === "object" && schema !== null && "type" in schema && schema.type === "array";

/** Every list is required where that costs nothing, and otherwise those that the prompt asks for. */
export function schemaFor<Schema extends JsonSchema>(
  check: SchemaCheck,
  schema: Schema,
  prompt: string,
): Schema {
  if (check === "none") return schema;
  const isAskedFor = (name: string): boolean =>
    ASKED_FOR.includes(name) && new RegExp(`under ["\`]${name}["\`]`).test(prompt);
  const lists = Object.entries(schema.properties ?? {}).flatMap(([name, property]) =>
    isList(property) && (check === "whileWriting" || isAskedFor(name)) ? [name] : [],
  );
  return { ...schema, required: [...new Set([...(schema.required ?? []), ...lists])] };
}

/** Fills in the missing fields, as empty, for a runner that enforces the schema. */
export function withEmptyDefaults(report: BuilderReport): BuilderReport {
  const { answers = [], unchanged = [], decisions } = report;
  return { ...report, answers, unchanged, ...(!decisions && { lacksDecisions: true }) };
}
