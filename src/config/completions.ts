// What may be typed next in a YAML file, read from the schema that will judge it.
import * as z from "zod";

/** A key, or a value. `fallback` is a key's default, if that is a single word or number. */
export type Completion = { text: string; isKey: boolean; fallback?: string };

type Schema = z.core.$ZodType;
type Level = { column: number; key: string | typeof ITEM };

const ITEM = Symbol("an item of a list");
const TOKEN = / *(?:(- )|("[^"]*"|'[^']*'|[^\s#{[][^:#]*):(?: |$))/gy;

/** The forms that a value may take, once wrappers, pipes and unions are opened. */
function formsOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodPipe) return [schema.in, schema.out].flatMap(formsOf);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(formsOf);
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault;
  return isWrapper ? formsOf(schema.unwrap()) : [schema];
}

function under(form: Schema, key: Level["key"]): Schema[] {
  if (key === ITEM) return form instanceof z.ZodArray ? [form.element] : [];
  if (form instanceof z.ZodRecord) return [form.valueType];
  return form instanceof z.ZodObject && Object.hasOwn(form.shape, key) ? [form.shape[key]] : [];
}

function fallbackOf(schema: Schema): string | undefined {
  if (!(schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)) return undefined;
  const value: unknown = schema.def.defaultValue;
  return typeof value === "object" ? undefined : JSON.stringify(value);
}

function keysOf(form: Schema): Completion[] {
  const fields = Object.entries<Schema>(form instanceof z.ZodObject ? form.shape : {});
  return fields.map(([text, field]) => ({ text, isKey: true, fallback: fallbackOf(field) }));
}

function valuesOf(forms: Schema[]): Completion[] {
  // Where text is wanted, YAML's true and false are taken as text.
  const takesText = forms.some((form) => form instanceof z.ZodString);
  const values = forms.flatMap((form): unknown[] => {
    if (form instanceof z.ZodEnum) return form.options;
    if (form instanceof z.ZodLiteral) return [...form.values];
    return form instanceof z.ZodBoolean && !takesText ? [true, false] : [];
  });
  return values.map((value) => ({ text: String(value), isKey: false }));
}

/** A half-typed file does not parse, so its nesting is read from the indents. */
function placeOf(lines: string[]): { levels: Level[]; isValue: boolean } {
  let levels: Level[] = [];
  let isValue = false;
  for (const [at, line] of lines.entries()) {
    const tokens = [...line.matchAll(TOKEN)];
    const keyAt = tokens.findIndex(([, dash]) => !dash);
    isValue = keyAt >= 0;
    const found = tokens.slice(0, isValue ? keyAt + 1 : undefined).map((token): Level => {
      const column = token.index + token[0].search(/\S/);
      // A list may stand in the same column as its key.
      return token[2] ? { column, key: token[2].trim() } : { column: column + 0.5, key: ITEM };
    });
    const isLast = at === lines.length - 1;
    const column = found[0]?.column ?? (isLast ? line.search(/\S|$/) : Infinity);
    levels = [...levels.filter((level) => level.column < column), ...found];
  }
  return { levels, isValue };
}

/** `before` is the file's text up to the cursor. Nothing is offered within brackets or a comment. */
export function completionsAfter(schema: Schema, before: string): Completion[] {
  const lines = before.split(/\r?\n/);
  if (/[#{[]/.test(lines.at(-1) ?? "")) return [];
  const { levels, isValue } = placeOf(lines);
  const forms = levels.reduce(
    (outer, { key }) => outer.flatMap((form) => under(form, key)).flatMap(formsOf),
    formsOf(schema),
  );
  const offers = isValue ? [] : forms.flatMap(keysOf);
  if (isValue || levels.at(-1)?.key === ITEM) offers.push(...valuesOf(forms));
  return [...new Map(offers.map((offer) => [offer.text, offer])).values()];
}
