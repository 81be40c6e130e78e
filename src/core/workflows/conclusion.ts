// The result of a read-only phase: short and typed, never a transcript.
import * as z from "zod";
import { lessonsSchema } from "../learning/lessons";
import { inertMarkdown } from "../markdown";
import { planFault } from "../plans/table";
import { planMarkdown } from "../plans/plan";
import { fieldLabel } from "../text";
import { outputSchemas } from "./outputs";
import { type Phase, type Role, targetsOf } from "./workflow";

export const MAX_ITEMS = 50;
const MAX_CHARACTERS = { conclusion: 30_000, plan: 200_000 };

export const itemSchema = z.object({
  title: z.string().min(1).max(200),
  brief: z.string().optional(),
  specialist: z.string().optional(),
});
export type Item = z.infer<typeof itemSchema>;

/** As it is stored. A plan is kept as Markdown, which the operator can edit. */
export const concludedSchema = z.looseObject({
  summary: z.string(),
  outcome: z.string().optional(),
  items: z.array(itemSchema).optional(),
  plan: z.string().optional(),
});
export type Concluded = z.infer<typeof concludedSchema>;

export type Conclusion = {
  taskId: number;
  phase: string;
  round: number;
  /** Its place among the sessions of a phase that fans out, from 0. */
  slot: number;
  seat: string | null;
  /** All three are null for what the operator wrote. */
  model: string | null;
  modelName: string | null;
  lineage: string | null;
  /** Its session, if Claude Code has kept that to be resumed. */
  threadId: string | null;
  output: Concluded;
};

/** The engine reads these, so no role can have a field of its own by such a name. */
export const RESERVED_FIELDS = [...Object.keys(concludedSchema.shape), "tasks"];

/** Throws if it is not JSON Schema. */
export function fieldType(schema: object): z.ZodType {
  return z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
}

/** What this role must return in this phase. */
export function conclusionSchema(role: Role, phase: Phase, handsOnItems: boolean): z.ZodType {
  const fields = Object.entries(role.fields).map(([name, schema]): [string, z.ZodType] =>
    name.endsWith("?")
      ? [name.slice(0, -1), fieldType(schema).optional()]
      : [name, fieldType(schema)],
  );
  const kind = role.output === "plan" ? "plan" : "conclusion";
  const shape = {
    ...Object.fromEntries(fields),
    ...outputSchemas[kind].shape,
    ...(typeof phase.then !== "string" && { outcome: z.enum(Object.keys(phase.then)) }),
    ...(targetsOf(phase).includes("learn") && lessonsSchema.shape),
    ...(handsOnItems && { items: z.array(itemSchema).max(MAX_ITEMS).optional() }),
  };
  return z.object(shape).superRefine((output, context) => {
    const max = MAX_CHARACTERS[kind];
    const isLong = JSON.stringify(output).length > max;
    const fault = isLong
      ? `it is over ${max} characters`
      : kind === "plan" && planFault(planOf(output));
    if (fault) context.addIssue({ code: "custom", message: fault });
  });
}

function planOf(output: unknown): string {
  return planMarkdown(outputSchemas.plan.parse(output));
}

export function concluded(role: Role, output: object): Concluded {
  if (role.output !== "plan") return concludedSchema.parse(output);
  const { tasks: _, ...rest } = concludedSchema.parse(output);
  return { ...rest, plan: planOf(output) };
}

/** Of each phase of each task, only the last round counts. */
export function current(all: readonly Conclusion[]): Conclusion[] {
  const lastRounds = new Map(all.map(({ taskId, phase, round }) => [`${taskId} ${phase}`, round]));
  return all.filter(({ taskId, phase, round }) => lastRounds.get(`${taskId} ${phase}`) === round);
}

/** What the phase that ran last concluded. */
export function lastRound(all: readonly Conclusion[]): Conclusion[] {
  return all.filter(({ round }) => round === all.at(-1)?.round);
}

function valueLines(value: unknown, escape: (text: string) => string): string[] {
  if (Array.isArray(value) && value.length === 0) return ["none"];
  if (Array.isArray(value))
    return value.flatMap((entry) =>
      valueLines(entry, escape).map((line, at) => `${at === 0 ? "-" : " "} ${line}`),
    );
  if (typeof value === "boolean") return [value ? "yes" : "no"];
  if (typeof value !== "object" || value === null) return String(value).split("\n").map(escape);
  return Object.entries(value).flatMap(([name, entry]) => {
    const lines = valueLines(entry, escape);
    const label = `${escape(fieldLabel(name))}:`;
    const isNested = typeof entry === "object" && Object.keys(entry ?? {}).length > 0;
    const isInline = !isNested && lines.length === 1;
    return isInline ? `${label} ${lines[0]}  ` : [label, ...lines.map((line) => `  ${line}`), ""];
  });
}

/** Escapes text that starts a line of Markdown, where it could open a fence or underline a heading. */
function inertLine(text: string): string {
  return inertMarkdown(text).replace(/^[~=]/, "\\$&");
}

/** For a model, or with `isInert` for a page of Markdown. */
export function conclusionText({ summary, ...fields }: Concluded, isInert = false): string {
  const escape = isInert ? inertLine : (text: string): string => text;
  return [...valueLines(summary, escape), "", ...valueLines(fields, escape)].join("\n").trim();
}
