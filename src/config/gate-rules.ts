// The keys of a project's config that its gates judge by.
import * as z from "zod";
import { browserSchema } from "./browser-rules";
import { leaksSchema } from "./leak-rules";
import { command, oneOf, patterns } from "./scalars";
import { mapping } from "./yaml-file";

export const gateRulesShape = {
  generators: z.record(z.string(), command).default({}),
  protect: mapping({ frozen: patterns, appendOnly: patterns }).prefault({}),
  leaks: leaksSchema,
  tests: mapping({ paths: patterns, run: command.optional() }).prefault({}),
  boundaries: mapping({ folders: patterns, public: patterns, entryPoints: patterns }).prefault({}),
  browser: browserSchema.optional(),
  review: mapping({
    jury: z.boolean().default(false),
    strict: z.boolean().default(false),
    unresolved: oneOf("ask", "merge-with-concerns").default("ask"),
  }).prefault({}),
};
