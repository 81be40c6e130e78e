import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { Refusal } from "../core/refusal";
import { FileMemo } from "../system/fingerprint";
import { command, durationMs, oneOf, text, variableName } from "./scalars";
import { mapping, parseYaml, readText } from "./yaml-file";

const CHECKS_HELP =
  'name at least one check, such as "test: npm test", or say "checks: none" to land untested changes';

const checksSchema = z.union(
  [
    oneOf("none").transform((): Record<string, string> => ({})),
    z.record(z.string(), command).refine((checks) => Object.keys(checks).length > 0, CHECKS_HELP),
  ],
  { error: CHECKS_HELP },
);

const pathInProject = z
  .string()
  .transform((path) => posix.normalize(path).replace(/\/$/, ""))
  .refine(
    (path) => !isAbsolute(path) && !/^(\.|\.\.|\.git)(\/|$)/i.test(path),
    "expected a path inside the project",
  );

const patternsSchema = z
  .array(z.string().max(200).regex(/[^./]/, "expected a path or a pattern"))
  .default([]);

const configSchema = mapping({
  trunk: text.optional(),
  setup: command.optional(),
  setupInputs: patternsSchema,
  copy: z.array(pathInProject).default([]),
  env: z.record(variableName, text).default({}),
  checks: checksSchema,
  riskyPaths: patternsSchema,
  checkTimeout: durationMs.prefault("30m"),
  checkConcurrency: z.int().min(1).max(16).default(1),
  land: mapping({
    approval: oneOf("auto", "ask").default("auto"),
    signTimeout: durationMs.prefault("30s"),
  }).prefault({}),
});

export type ProjectConfig = z.infer<typeof configSchema>;

export function configFile(projectRoot: string): string {
  return join(projectRoot, ".millwright", "config.yaml");
}

const configs = new FileMemo<ProjectConfig>();

/** Reads from the operator's checkout, never a task's. Throws a refusal if it cannot be used. */
export function readProjectConfig(projectRoot: string): ProjectConfig {
  const file = configFile(projectRoot);
  return configs.get([file], () => {
    if (existsSync(file)) return parseYaml(file, readText(file), configSchema);
    throw new Refusal(
      `This project is not set up: there is no ${file}.`,
      'Run "millwright init", or "Millwright: Set Up This Project" in the editor.',
      "input",
    );
  });
}

/** A pattern that names a folder takes in all that is under it. */
export function pathMatcher(listed: string[]): (path: string) => boolean {
  const patterns = listed.map((pattern) => pattern.replaceAll(/^\.?\/|\/$/g, ""));
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nocase: true },
  );
  return (path) => matches(path);
}
