// Handles fields that are missing from a result. A `command` agent may not know of a field, and the gates
// allow for that. Other runners enforce the schema, so there a missing field counts as not answered.
import type { BuilderReport } from "./outputs";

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
