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
    .default(["lessons", "conventions", "decisions", "facts"])
    .describe("The folders that notes are filed in."),
  tags: z
    .array(word)
    .default(
      "architecture build dependencies performance process product security style testing".split(
        " ",
      ),
    )
    .describe("The tags that a note may have."),
  frozen: patterns.describe("Notes that cannot be added, changed or deleted."),
  appendOnly: patterns.describe("Notes that can only grow at their end."),
  noteSize: z
    .int()
    .min(200)
    .max(100_000)
    .default(4000)
    .describe("The most characters in one note."),
  indexSize: z
    .int()
    .min(100)
    .max(100_000)
    .default(6000)
    .describe("The most characters in the index that a builder gets."),
  mostNotes: z.int().min(1).max(5000).default(500).describe("The most notes in the project."),
}).prefault({});

const CHECKS_HELP =
  'name at least one check, such as "test: npm test", or say "checks: none" to land untested changes';

const checkSchema = z.union(
  [
    command.transform((run) => ({ run, soft: false })),
    mapping({
      run: command.describe("The command."),
      soft: z
        .boolean()
        .default(false)
        .describe("A failure is listed to fix later, and does not block the change."),
    }),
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
  trunk: text
    .optional()
    .describe(
      "The branch that tasks land on. Detected if left out. For local landing it must exist.",
    ),
  setup: command.optional().describe("Installs dependencies in a worktree."),
  install: command
    .optional()
    .describe(
      "Installs a newly allowed dependency and updates the lock file. Derived from `setup` if left out.",
    ),
  setupInputs: patterns.describe("More files whose change runs `setup` again."),
  copy: z
    .array(pathInProject)
    .default([])
    .describe(
      "Untracked files, folders or globs to copy into each worktree. Agents can read them.",
    ),
  env: z
    .record(variableName, text)
    .default({})
    .describe("Variables for builders, set-up and checks."),
  services: servicesSchema.describe(
    "Servers that each builder and each run of the checks gets, by name.",
  ),
  checks: checksSchema.describe(
    "Shell commands by name, run in order. `none` lands untested changes.",
  ),
  riskyPaths: patterns.describe("Where only the `large` route may build."),
  checkTimeout: durationMs
    .prefault("30m")
    .describe("The time limit for set-up, and for each check."),
  checkConcurrency: z
    .int()
    .min(1)
    .max(16)
    .default(1)
    .describe("How many candidates are checked at once."),
  land: mapping({
    approval: oneOf("auto", "ask")
      .default("auto")
      .describe("`ask` holds each change for your vote."),
    subjects: oneOf("auto", "conventional", "title")
      .default("auto")
      .describe("The convention for a commit's subject."),
    signOff: z
      .union([oneOf("auto"), z.boolean()], { error: 'expected true, false or "auto"' })
      .default("auto")
      .describe("Whether commits are signed off in your name."),
    signTimeout: durationMs.prefault("30s").describe("How long signing a commit may take."),
    ...pullRequestShape,
  })
    .prefault({})
    .describe("How a change reaches trunk."),
  issues: issuesSchema.describe("What is filed on the forge."),
  ballots: mapping({
    vetoWindow: durationMs.prefault("24h").describe("How long a yellow decision can be vetoed."),
    folder: pathInProject.default("docs/decisions").describe("Where lasting decisions land."),
  })
    .prefault({})
    .describe("Decisions that are put to you."),
  retrospectives: oneOf("off", "rework", "always")
    .default("rework")
    .describe("Which landed tasks an agent looks back on."),
  memory: memorySchema.describe("The rules for the project's notes."),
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
