import * as z from "zod";
import { VARIABLE_NAME } from "../core/decisions/grants";
import { criterionFault } from "../core/contract";

/** YAML reads `true` and `8080` as other types, but in a command or a variable they are text. */
export const text = z
  .union([z.string(), z.number(), z.boolean()], { error: "expected text" })
  .transform(String);

export const command = text.pipe(z.string().trim().min(1, "expected a command"));

export const variableName = z.string().regex(VARIABLE_NAME, "expected a variable's name");

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_HELP = "expected a duration such as 90s, 30m, 12h or 14d";

export const durationMs = z
  .string(DURATION_HELP)
  .toLowerCase()
  .regex(/^\d+(\.\d+)? ?[smhd]$/, DURATION_HELP)
  .transform((value) => parseFloat(value) * UNIT_MS[value.slice(-1) as keyof typeof UNIT_MS])
  .refine((ms) => ms > 0, "expected more than zero");

/** One of a few words, in any letter case. */
export function oneOf<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  const help = `expected ${words.join(" or ")}`;
  return z.string(help).toLowerCase().pipe(z.enum(words, help));
}

/** Such as 10.50 or 2e6, which reach a schema as the text that was typed. */
export function decimal(help: string): z.ZodType<number> {
  const typed = z
    .string()
    .regex(/^[\d.]+(e\d+)?$/i, help)
    .transform(Number);
  return z.union([z.number(), typed], { error: help }).refine((value) => value >= 0, help);
}

const USD_HELP = "expected a number of dollars, such as 12.5";

export const usd = decimal(USD_HELP);

const FRACTION_HELP = "expected a share under 100%, such as 15% or 0.15";

export const fraction = z
  .union(
    [
      decimal(FRACTION_HELP),
      z
        .string()
        .regex(/^\d+(\.\d+)? ?%$/, FRACTION_HELP)
        .transform((value) => parseFloat(value) / 100),
    ],
    { error: FRACTION_HELP },
  )
  .refine((value) => value >= 0 && value < 1, FRACTION_HELP);

/** Paths and glob patterns, from the project's root. */
export const patterns = z
  .array(z.string().max(200).regex(/[^./]/, "expected a path or a pattern"))
  .default([]);

export const criterion = z
  .string('expected text; put quotes round a criterion that holds ": "')
  .superRefine((value, context) => {
    const fault = criterionFault(value);
    if (fault) context.addIssue({ code: "custom", message: `"${value}" ${fault}` });
  });
