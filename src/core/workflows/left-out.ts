// A field that is left out. A `command` agent may not know of it, and the gates allow for that.
// Every other runner holds its model to the schema, so there a silence is no answer.
import { isBareCodex } from "../capacity/codex";
import type { BuilderReport } from "./outputs";

type Runner = { runner: "claude" | "api" } | { runner: "command"; command: readonly string[] };
type JsonSchema = { properties?: Record<string, unknown>; required?: string[] };

/** A gate asks for these by name, when there is something to answer or to explain. */
const ASKED_FOR = ["answers", "unchanged"];

export function isHeldToSchema(channel: Runner): boolean {
  return channel.runner !== "command" || isBareCodex(channel.command);
}

const isList = (schema: unknown): boolean =>
  typeof schema === "object" && schema !== null && "type" in schema && schema.type === "array";

/**
 * The API and Codex write within the schema, so every list is required. Claude Code checks afterwards
 * and pays for another turn, so it must give only the lists that the prompt asks for.
 */
export function schemaFor<Schema extends JsonSchema>(
  channel: Runner,
  schema: Schema,
  prompt: string,
): Schema {
  if (!isHeldToSchema(channel)) return schema;
  const isAskedFor = (name: string): boolean =>
    ASKED_FOR.includes(name) && new RegExp(`under ["\`]${name}["\`]`).test(prompt);
  const lists = Object.entries(schema.properties ?? {}).flatMap(([name, property]) =>
    isList(property) && (channel.runner !== "claude" || isAskedFor(name)) ? [name] : [],
  );
  return { ...schema, required: [...new Set([...(schema.required ?? []), ...lists])] };
}

/** A report from a runner that is held to the schema. What it left out, it has not given. */
export function spelledOut(report: BuilderReport): BuilderReport {
  const { answers = [], unchanged = [], decisions } = report;
  return { ...report, answers, unchanged, ...(!decisions && { lacksDecisions: true }) };
}
