// Completions for a YAML file, read from the schema that validates it. yaml-language-server needs Node 22,
// brings a formatter and a validator, and reads JSON Schema only.
import { isPair, isScalar, isSeq, LineCounter, visit } from "yaml";
import * as z from "zod";
import { readTree } from "./yaml-tree";

/** A key, or a value. `fallback` is a key's default, if that is a single word or number. */
export type Completion = { text: string; isKey: boolean; fallback?: string };

type Schema = z.core.$ZodType;
type Step = string | typeof ITEM;

const ITEM = Symbol("an item of a list");
/** A placeholder for what is yet to be typed, so that the line parses. */
const CURSOR = "\uE000";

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

function under(form: Schema, key: Step): Schema[] {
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

/** The keys and list items that enclose the cursor. The parser reads past most faults above it. */
function stepsTo(text: string): Step[] {
  let steps: Step[] = [];
  visit(readTree(text, new LineCounter()).document, {
    Scalar(role, { value }, above) {
      if (!String(value).includes(CURSOR)) return;
      steps = (role === "key" ? above.slice(0, -1) : above).flatMap((node): Step[] => {
        if (isPair(node) && isScalar(node.key)) return [String(node.key.value)];
        return isSeq(node) ? [ITEM] : [];
      });
    },
  });
  return steps;
}

/** `before` is the file's text up to the cursor. Nothing is offered within brackets or a comment. */
export function completionsAfter(schema: Schema, before: string): Completion[] {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (/[#{[]/.test(line)) return [];
  const isValue = /:( |$)/.test(line);
  // What has been typed of a value is dropped, since it may open a quote.
  const typed = isValue ? line.replace(/:( .*|$)/, `: ${CURSOR}`) : `${line}${CURSOR}:`;
  const steps = stepsTo(before.slice(0, before.length - line.length) + typed);
  const forms = steps.reduce(
    (outer, step) => outer.flatMap((form) => under(form, step)).flatMap(formsOf),
    formsOf(schema),
  );
  const offers = isValue ? [] : forms.flatMap(keysOf);
  if (isValue || steps.at(-1) === ITEM) offers.push(...valuesOf(forms));
  return [...new Map(offers.map((offer) => [offer.text, offer])).values()];
}
