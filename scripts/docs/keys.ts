// The keys that a YAML file's schema takes, each with its type, default and description.
// It reads the zod schema itself, since JSON Schema has lost the words of a `oneOf` and calls a duration text.
import { stringify } from "yaml";
import * as z from "zod";
import { command, durationMs, fraction, patterns, text, usd } from "../../src/config/scalars";

type Schema = z.core.$ZodType;
export type Key = { path: string; type: string; fallback: string; description: string };

/** Lists of a browser's steps, which the gate's own page explains verb by verb. */
const STEPS = /^browser\.(flows\.NAME\.steps|users\.NAME)$/;

const isWrapper = (schema: Schema) =>
  schema instanceof z.ZodOptional ||
  schema instanceof z.ZodDefault ||
  schema instanceof z.ZodPrefault;

/** A part that the copies made by `.refine` and `.describe` share with their original. */
function innerPart(schema: Schema): unknown {
  if (schema instanceof z.ZodPipe) return schema.out;
  if (schema instanceof z.ZodUnion) return schema.options;
  return schema instanceof z.ZodArray ? schema.element : schema;
}

const NAMED_TYPES = new Map([
  [innerPart(text), "text"],
  [innerPart(command), "command"],
  [innerPart(durationMs), "duration"],
  [innerPart(usd), "dollars"],
  [innerPart(fraction), "share"],
  [innerPart(patterns.unwrap()), "list of globs"],
]);

/** The forms in which a value may be written. */
function formsOf(schema: Schema): Schema[] {
  if (NAMED_TYPES.has(innerPart(schema))) return [schema];
  if (isWrapper(schema)) return formsOf(schema.unwrap());
  if (schema instanceof z.ZodUnion) {
    const forms = schema.options.flatMap(formsOf);
    // A number such as 2e6 reaches its schema as text, but is written as a number.
    const numbers = forms.filter((form) => form instanceof z.ZodNumber);
    return numbers.length > 0 ? numbers : forms;
  }
  if (!(schema instanceof z.ZodPipe)) return [schema];
  return formsOf(schema.out instanceof z.ZodTransform ? schema.in : schema.out);
}

const code = (value: unknown) => `\`${String(value)}\``;
const distinct = <T>(values: T[]) => [...new Set(values)];
const typesOf = (schema: Schema): string[] => distinct(formsOf(schema).flatMap(namesOf));

function namesOf(form: Schema): string[] {
  const named = NAMED_TYPES.get(innerPart(form));
  if (named) return [named];
  if (form instanceof z.ZodEnum) return form.options.map(code);
  if (form instanceof z.ZodLiteral) return [...form.values].map(code);
  if (form instanceof z.ZodBoolean) return ["`true`", "`false`"];
  if (form instanceof z.ZodObject || form instanceof z.ZodRecord) return ["mapping"];
  if (form instanceof z.ZodArray) return [`list of ${typesOf(form.element).join(" and ")}`];
  if (!(form instanceof z.ZodNumber)) return ["text"];
  const { minValue, maxValue } = form;
  if (minValue === null || !Number.isFinite(minValue)) return ["number"];
  const hasTop = maxValue !== null && maxValue < Number.MAX_SAFE_INTEGER;
  return [hasTop ? `number (${minValue} to ${maxValue})` : `number (from ${minValue})`];
}

function fallbackOf(schema: Schema): string {
  if (schema instanceof z.ZodPipe) return fallbackOf(schema.in);
  if (schema instanceof z.ZodOptional) return "";
  if (!(schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)) return "Required";
  const value: unknown = schema.def.defaultValue;
  const style = { flow: true, flowCollectionPadding: false, lineWidth: 0 };
  const written = stringify(value, style).trim();
  return ["{}", "[]", '""'].includes(written) ? "" : code(written);
}

type Field = { path: string; schema: Schema; runner?: string };

function fieldsUnder(path: string, schema: Schema): Field[] {
  if (STEPS.test(path)) return [];
  return formsOf(schema).flatMap((form): Field[] => {
    if (form instanceof z.ZodArray) return fieldsUnder(`${path}[]`, form.element);
    if (form instanceof z.ZodRecord) return fieldsUnder(`${path}.NAME`, form.valueType);
    if (!(form instanceof z.ZodObject)) return [];
    const tag: unknown = form.shape.runner;
    const runner = tag instanceof z.ZodLiteral ? String(tag.value) : undefined;
    return Object.entries<Schema>(form.shape).flatMap(([key, inner]) => {
      const own = path ? `${path}.${key}` : key;
      return [{ path: own, schema: inner, runner }, ...fieldsUnder(own, inner)];
    });
  });
}

/** Throws if a key has no description. A key that several runners take is listed once. */
export function keysOf(file: Schema): Key[] {
  const fields = fieldsUnder("", file);
  const runnersOf = (some: Field[]) => distinct(some.flatMap(({ runner }) => runner ?? []));
  return distinct(fields.map(({ path }) => path)).map((path) => {
    const same = fields.filter((field) => field.path === path);
    const schemas = same.map(({ schema }) => schema);
    const [said] = schemas.flatMap((schema) => z.globalRegistry.get(schema)?.description ?? []);
    if (!said) throw new Error(`The key "${path}" has no description. Give it a .describe().`);
    const runners = runnersOf(same);
    const isForSome = runners.length > 0 && runners.length < runnersOf(fields).length;
    const [fallback = "", ...others] = distinct(schemas.map(fallbackOf));
    return {
      path,
      type: distinct(schemas.flatMap(typesOf)).join(", "),
      fallback: others.length > 0 ? "" : fallback,
      description: isForSome ? `${said} Runners: ${runners.map(code).join(", ")}.` : said,
    };
  });
}
