import { existsSync } from "node:fs";
import { isAbsolute, join, posix, sep } from "node:path";
import * as z from "zod";
import { Refusal } from "../core/refusal";
import { FileMemo } from "../system/fingerprint";
import { issuesSchema, pullRequestShape } from "./forges";
import { gateRulesShape } from "./gate-rules";
import { command, durationMs, oneOf, patterns, text, variableName } from "./scalars";
import { servicesSchema } from "./services";
import { mapping, parseYaml, readText } from "./yaml-file";

const word = z
  .string()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}-]+$/u, "expected one word");

export const memorySchema = mapping({
  kinds: z
    .array(word.refine((kind) => kind !== "inbox", "is not a kind of fact"))
    .min(1)
    .default(["lessons", "conventions", "decisions", "facts"]),
  tags: z
    .array(word)
    .default(
      "architecture build dependencies performance process product security style testing".split(
        " ",
      ),
    ),
  frozen: patterns,
  appendOnly: patterns,
  noteSize: z.int().min(200).max(100_000).default(4000),
  indexSize: z.int().min(100).max(100_000).default(6000),
  mostNotes: z.int().min(1).max(5000).default(500),
}).prefault({});

const CHECKS_HELP =
  'name at least one check, such as "test: npm test", or say "checks: none" to land untested changes';

const checkSchema = z.union(
  [
    command.transform((run) => ({ run, soft: false })),
    mapping({ run: command, soft: z.boolean().default(false) }),
  ],
  { error: "expected a command, or { run: COMMAND, soft: true }" },
);

type Checks = Record<string, z.infer<typeof checkSchema>>;

const checksSchema = z.union(
  [
    oneOf("none").transform((): Checks => ({})),
    z
      .record(z.string(), checkSchema)
      .refine((checks) => Object.keys(checks).length > 0, CHECKS_HELP),
  ],
  { error: CHECKS_HELP },
);

function commandsOf(checks: Checks, areSoft: boolean): Record<string, string> {
  const wanted = Object.entries(checks).filter(([, { soft }]) => soft === areSoft);
  return Object.fromEntries(wanted.map(([name, { run }]) => [name, run]));
}

const pathInProject = z
  .string()
  .transform((path) => posix.normalize(path.replaceAll(sep, "/")).replace(/\/$/, ""))
  .refine(
    (path) => !isAbsolute(path) && !/^(\.|\.\.|\.git)(\/|$)/i.test(path),
    "expected a path inside the project",
  );

export const configSchema = mapping({
  trunk: text.optional(),
  setup: command.optional(),
  install: command.optional(),
  setupInputs: patterns,
  copy: z.array(pathInProject).default([]),
  env: z.record(variableName, text).default({}),
  services: servicesSchema,
  checks: checksSchema,
  riskyPaths: patterns,
  checkTimeout: durationMs.prefault("30m"),
  checkConcurrency: z.int().min(1).max(16).default(1),
  land: mapping({
    approval: oneOf("auto", "ask").default("auto"),
    subjects: oneOf("auto", "conventional", "title").default("auto"),
    signOff: z
      .union([oneOf("auto"), z.boolean()], { error: 'expected true, false or "auto"' })
      .default("auto"),
    signTimeout: durationMs.prefault("30s"),
    ...pullRequestShape,
  }).prefault({}),
  issues: issuesSchema,
  ballots: mapping({
    vetoWindow: durationMs.prefault("24h"),
    folder: pathInProject.default("docs/decisions"),
  }).prefault({}),
  retrospectives: oneOf("off", "rework", "always").default("rework"),
  memory: memorySchema,
  ...gateRulesShape,
}).transform(({ checks, ...rest }) => ({
  ...rest,
  checks: commandsOf(checks, false),
  softChecks: commandsOf(checks, true),
}));

export type ProjectConfig = z.infer<typeof configSchema>;

export function configFile(projectRoot: string): string {
  return join(projectRoot, ".millwright", "config.yaml");
}

export function parseProjectConfig(file: string, text: string): ProjectConfig {
  return parseYaml(file, text, configSchema);
}

const configs = new FileMemo<ProjectConfig>();

/** Never call it on a task's worktree. Throws a refusal if it cannot be used. */
export function readProjectConfig(projectRoot: string): ProjectConfig {
  const file = configFile(projectRoot);
  return configs.get([file], () => {
    if (existsSync(file)) return parseProjectConfig(file, readText(file));
    throw new Refusal(
      `This project is not set up: there is no ${file}.`,
      'Run "millwright init", or "Millwright: Set Up This Project" in the editor.',
      "input",
    );
  });
}
