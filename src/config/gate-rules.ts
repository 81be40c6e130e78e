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
  text: filled.optional().describe("Plain text, in any letter case. Give this or `pattern`."),
  pattern: filled.optional().describe("A JavaScript regular expression, in any letter case."),
  example: filled.optional().describe("Text that the pattern matches, for `millwright drill`."),
  reason: filled.describe("What the builder is told."),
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
  forbid: z.array(forbiddenSchema).default([]).describe("Text that a change must not add."),
  ignore: patterns.describe("Files that are not searched."),
  build: mapping({
    run: command.describe("The command that builds."),
    output: patterns
      .refine((paths) => paths.length > 0, "name what the build writes")
      .describe("What it writes. Name at least one path."),
  })
    .optional()
    .describe("A build whose output is searched too."),
}).prefault({});

export const gateRulesShape = {
  generators: z
    .record(z.string(), command)
    .default({})
    .describe("Commands by name, which must leave no diff when run again."),
  protect: mapping({
    frozen: patterns.describe("Nothing here may be added, changed or deleted."),
    appendOnly: patterns.describe("Text may only be added at the end."),
  })
    .prefault({})
    .describe("Files that a change may not touch without permission."),
  leaks: leaksSchema.describe("What must stay out of a change."),
  tests: mapping({
    paths: patterns.describe("Tests that the usual names and folders miss."),
    run: command
      .optional()
      .describe(
        "Runs the tests for the proof. If left out, the checks named with test or spec, or else all.",
      ),
    unproven: oneOf("land", "ask")
      .optional()
      .describe("`ask` puts an unproven change on a red ballot. `land` if left out."),
  })
    .prefault({})
    .describe("Where the tests are, and how a change is proven."),
  boundaries: mapping({
    folders: patterns.describe("New files must lie here, bar a README or a tool's config."),
    public: patterns.describe("The public modules, in place of the inferred ones."),
    entryPoints: patterns.describe("Modules that may do nothing but re-export."),
  })
    .prefault({})
    .describe("The project's layout and public interface. Inferred if left out."),
  browser: browserSchema
    .optional()
    .describe("Tries visual changes in a real browser. Off if left out."),
  review: mapping({
    jury: z.boolean().default(false).describe("Two more models read the diff before the reviewer."),
    strict: z
      .boolean()
      .default(false)
      .describe("Wait for a reviewer of another lineage than the builder's."),
    unresolved: oneOf("ask", "merge-with-concerns")
      .default("ask")
      .describe("What happens when review still objects in the last round."),
  })
    .prefault({})
    .describe("How changes are reviewed."),
};
