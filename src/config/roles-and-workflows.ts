import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import * as z from "zod";
import { messageOf } from "../core/refusal";
import { fieldType, MAX_ITEMS, RESERVED_FIELDS } from "../core/workflows/conclusion";
import { workflowFaults } from "../core/workflows/faults";
import { contexts, type Role, routes, type Workflow } from "../core/workflows/workflow";
import { FileMemo } from "../system/fingerprint";
import { criterion, durationMs, oneOf, usd } from "./scalars";
import { fileError, mapping, parseYaml, readText } from "./yaml-file";

export type RolesAndWorkflows = { roles: Map<string, Role>; workflows: Map<string, Workflow> };

/** A limit, because checking a graph takes cubic time in its phases. */
const MAX_PHASES = 100;

const fieldSchema = z.looseObject({}).superRefine((schema, context) => {
  try {
    fieldType(schema);
  } catch (error) {
    context.addIssue({ code: "custom", message: `is not JSON Schema: ${messageOf(error)}` });
  }
});

const roleSchema = mapping({
  activity: z.string(),
  access: oneOf("edit", "read", "none"),
  output: oneOf("report", "review", "triage", "conclusion", "plan"),
  route: oneOf(...routes).optional(),
  fields: z.record(z.string(), fieldSchema).default({}),
  warnings: z.record(z.string(), z.string()).default({}),
}).superRefine(({ fields, warnings }, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  for (const name of Object.keys(fields))
    if (RESERVED_FIELDS.includes(name.replace(/\?$/, "")))
      refuse(["fields", name], "the engine uses this name. Choose another");
  for (const name of Object.keys(warnings))
    if (!fields[name] && !fields[`${name}?`])
      refuse(["warnings", name], "is not one of its fields");
});

const count = (max: number): z.ZodInt => z.int().min(1).max(max);
const branch = z.string().regex(/^[a-z][a-z\d-]*$/, "expected a word in lower case");

const phaseSchema = mapping({
  role: z.string().default(""),
  brief: z.string().default(""),
  models: count(8).default(1),
  lineages: count(8).optional(),
  seats: z.record(z.string(), z.string()).default({}),
  each: z.boolean().default(false),
  specialists: mapping({
    roles: z.array(z.string()),
    least: count(MAX_ITEMS),
    most: count(MAX_ITEMS),
  }).optional(),
  all: z.boolean().default(false),
  resume: z.string().optional(),
  reads: z.array(z.string()).optional(),
  context: z.array(oneOf(...contexts)).default([]),
  ask: z.string().optional(),
  listen: z.string().optional(),
  visits: count(100).optional(),
  criteria: z.array(criterion).default([]),
  gates: z.array(z.string()).default([]),
  seeded: z.array(z.string()).optional(),
  retry: mapping({ to: z.string().optional(), rounds: count(20).default(3) }).prefault({}),
  // oxlint-disable-next-line unicorn/no-thenable -- the workflow file's own word, and never a function
  then: z.union([z.string(), z.record(branch, z.string())], {
    error:
      "expected a phase, an effect, or branches in lower case, as in { yes: PHASE, no: report }",
  }),
});

export const workflowSchema = mapping({
  description: z.string(),
  advisory: z.boolean().default(false),
  limits: mapping({ usd: usd.optional(), time: durationMs.optional() }).optional(),
  phases: z
    .record(z.string(), phaseSchema)
    .refine(
      (phases) => Object.keys(phases).length <= MAX_PHASES,
      `a workflow has ${MAX_PHASES} phases at most`,
    ),
});

const SUBAGENT_FILE =
  'this is a Claude Code subagent file, and not a role. Move it to .claude/agents, or keep its text and replace its front matter with "activity: Reviewing", "access: read" and "output: review"';

function readRole(file: string): Role {
  // The opening dashes are valid YAML, so they stay and line numbers hold.
  const [, frontMatter, instructions] = /^\s*(---\n.*?\n)---\n(.*)$/s.exec(readText(file)) ?? [];
  if (frontMatter === undefined || instructions === undefined)
    throw fileError(file, "a role starts with front matter between two lines of ---");
  // No role has a description, and every subagent does.
  if (/^description:/m.test(frontMatter) && !/^(activity|access|output):/m.test(frontMatter))
    throw fileError(file, SUBAGENT_FILE);
  const role = parseYaml(file, frontMatter, roleSchema);
  return { ...role, name: parse(file).name, instructions: instructions.trim() };
}

function readWorkflow(file: string, roles: Role[], gates: string[]): Workflow {
  const schema = workflowSchema.transform((workflow, context) => {
    const phases: Workflow["phases"] = Object.create(null);
    for (const [name, { retry, ...phase }] of Object.entries(workflow.phases))
      phases[name] = { ...phase, retry: { to: retry.to ?? name, rounds: retry.rounds } };
    const faults = workflowFaults(phases, { roles, gates });
    const [start = ""] = Object.keys(phases);
    if (start === "") faults.push({ path: ["phases"], message: "name at least one phase" });
    for (const fault of faults) context.addIssue({ code: "custom", ...fault });
    return { ...workflow, name: parse(file).name, start, phases };
  });
  return parseYaml(file, readText(file), schema);
}

function filesIn(folder: string, extension: RegExp): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => extension.test(name)).map((name) => join(folder, name));
}

function definitionFiles(folders: string[]): { roles: string[]; workflows: string[] } {
  return {
    roles: folders.flatMap((folder) => filesIn(join(folder, "roles"), /\.md$/i)),
    workflows: folders.flatMap((folder) => filesIn(join(folder, "workflows"), /\.ya?ml$/i)),
  };
}

/** Every file and folder whose change could alter a role or a workflow. */
export function definitionSources(folders: string[]): string[] {
  const { roles, workflows } = definitionFiles(folders);
  const parents = folders.flatMap((folder) => [join(folder, "roles"), join(folder, "workflows")]);
  return [...parents, ...roles, ...workflows];
}

export function holdsDefinitions(folder: string): boolean {
  return Object.values(definitionFiles([folder])).some((files) => files.length > 0);
}

function byName<T extends { name: string }>(entries: T[]): Map<string, T> {
  return new Map(entries.map((entry) => [entry.name, entry]));
}

function definitionsFrom(roles: Role[], workflows: Workflow[]): RolesAndWorkflows {
  return { roles: byName(roles), workflows: byName(workflows) };
}

const memo = new FileMemo<RolesAndWorkflows>();

/** A file in a later folder replaces one of the same name in an earlier folder. */
export function readDefinitions(folders: string[], gates: string[]): RolesAndWorkflows {
  return memo.get(definitionSources(folders), () => {
    const files = definitionFiles(folders);
    const roles = [...byName(files.roles.map(readRole)).values()];
    const workflows = files.workflows.map((file) => readWorkflow(file, roles, gates));
    return definitionsFrom(roles, workflows);
  });
}

// The built-in roles and workflows, as the build has read and checked them. Parsing their files
// would be a third of a command's time.

export type BuiltIns = { roles: Role[]; workflows: Workflow[] };

/** Read once, since it belongs with the code that is running, whatever is installed later. */
const known = new Map<string, RolesAndWorkflows>();

export function builtInsFile(dist: string): string {
  return join(dist, "built-ins.json");
}

function readBuiltIns(dist: string): RolesAndWorkflows {
  const { roles, workflows } = JSON.parse(readFileSync(builtInsFile(dist), "utf8")) as BuiltIns;
  // A phase is looked up by name, and "constructor" must not find one.
  for (const { phases } of workflows) Object.setPrototypeOf(phases, null);
  return definitionsFrom(roles, workflows);
}

export function builtInDefinitions(dist: string): RolesAndWorkflows {
  const definitions = known.get(dist) ?? readBuiltIns(dist);
  known.set(dist, definitions);
  return definitions;
}
