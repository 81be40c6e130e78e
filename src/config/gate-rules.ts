// The keys of a project's config that its gates judge by.
import * as z from "zod";
import { messageOf } from "../core/refusal";
import { literalPattern } from "../core/text";
import type { Forbidden } from "../core/verdicts/rules";
import { browserSchema } from "./browser-rules";
import { command, oneOf, patterns, text } from "./scalars";
import { mapping } from "./yaml-file";

const filled = text.pipe(z.string().min(1, "expected text"));

const forbiddenSchema = mapping({
  text: filled.optional(),
  pattern: filled.optional(),
  example: filled.optional(),
  reason: filled,
}).transform(({ text: literal, pattern, example, reason }, context): Forbidden => {
  const source = pattern ?? (literal && literalPattern(literal));
  try {
    if (source === undefined || (literal !== undefined && pattern !== undefined))
      throw new Error('expected either "text" or "pattern"');
    return { pattern: new RegExp(source, "i"), reason, example: example ?? literal ?? null };
  } catch (error) {
    context.addIssue({ code: "custom", message: messageOf(error) });
    return z.NEVER;
  }
});

const leaksSchema = mapping({
  forbid: z.array(forbiddenSchema).default([]),
  ignore: patterns,
  build: mapping({
    run: command,
    output: patterns.refine((paths) => paths.length > 0, "name what the build writes"),
  }).optional(),
}).prefault({});

export const gateRulesShape = {
  generators: z.record(z.string(), command).default({}),
  protect: mapping({ frozen: patterns, appendOnly: patterns }).prefault({}),
  leaks: leaksSchema,
  tests: mapping({
    paths: patterns,
    run: command.optional(),
    unproven: oneOf("land", "ask").optional(),
  }).prefault({}),
  boundaries: mapping({ folders: patterns, public: patterns, entryPoints: patterns }).prefault({}),
  browser: browserSchema.optional(),
  review: mapping({
    jury: z.boolean().default(false),
    strict: z.boolean().default(false),
    unresolved: oneOf("ask", "merge-with-concerns").default("ask"),
  }).prefault({}),
};
