// Roles and workflows: the product's staff, as data.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { type Role, routes, type Workflow, workflowFaults } from "../core/workflow";
import { FileMemo } from "../system/fingerprint";
import { criterion, oneOf } from "./scalars";
import { ConfigError, mapping, parseYaml, readText } from "./yaml-file";

export type Staff = { roles: Map<string, Role>; workflows: Map<string, Workflow> };

const roleSchema = mapping({
  activity: z.string(),
  access: oneOf("edit", "read", "none"),
  output: oneOf("report", "review", "triage"),
  route: oneOf(...routes).optional(),
});

const phaseSchema = mapping({
  role: z.string(),
  brief: z.string().default(""),
  models: z.int().min(1).max(8).default(1),
  criteria: z.array(criterion).default([]),
  gates: z.array(z.string()).default([]),
  seeded: z.array(z.string()).optional(),
  retry: mapping({ to: z.string(), rounds: z.int().min(1).max(20) }),
  // oxlint-disable-next-line unicorn/no-thenable -- the workflow file's own word, and never a function
  then: z.string(),
});

const workflowSchema = mapping({
  description: z.string(),
  phases: z.record(z.string(), phaseSchema),
});

function readRole(file: string): Role {
  // The opening dashes are valid YAML, so they stay and line numbers hold.
  const [, frontMatter, instructions] = /^\s*(---\n.*?\n)---\n(.*)$/s.exec(readText(file)) ?? [];
  if (frontMatter === undefined || instructions === undefined) {
    const message = "a role starts with front matter between two lines of ---";
    throw new ConfigError([{ file, line: 1, column: 1, message }]);
  }
  const role = parseYaml(file, frontMatter, roleSchema);
  return { ...role, name: basename(file, ".md"), instructions: instructions.trim() };
}

function readWorkflow(file: string, roles: Role[], gates: string[]): Workflow {
  const schema = workflowSchema.transform((workflow, context) => {
    const faults = workflowFaults(workflow.phases, { roles, gates });
    const [start = ""] = Object.keys(workflow.phases);
    if (start === "") faults.push({ path: ["phases"], message: "name at least one phase" });
    for (const fault of faults) context.addIssue({ code: "custom", ...fault });
    return { ...workflow, name: basename(file, ".yaml"), start };
  });
  return parseYaml(file, readText(file), schema);
}

function filesIn(folder: string, extension: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(extension)).map((name) => join(folder, name));
}

function staffFiles(folders: string[]): { roles: string[]; workflows: string[] } {
  return {
    roles: folders.flatMap((folder) => filesIn(join(folder, "roles"), ".md")),
    workflows: folders.flatMap((folder) => filesIn(join(folder, "workflows"), ".yaml")),
  };
}

/** Every file and folder whose change could alter the staff. */
export function staffSources(folders: string[]): string[] {
  const { roles, workflows } = staffFiles(folders);
  const parents = folders.flatMap((folder) => [join(folder, "roles"), join(folder, "workflows")]);
  return [...parents, ...roles, ...workflows];
}

const memo = new FileMemo<Staff>();

/** A file in a later folder replaces one of the same name in an earlier folder. */
export function readStaff(folders: string[], gates: string[]): Staff {
  const byName = <T extends { name: string }>(entries: T[]): Map<string, T> =>
    new Map(entries.map((entry) => [entry.name, entry]));
  return memo.get(staffSources(folders), () => {
    const files = staffFiles(folders);
    const roles = byName(files.roles.map(readRole));
    const workflows = files.workflows.map((file) => readWorkflow(file, [...roles.values()], gates));
    return { roles, workflows: byName(workflows) };
  });
}
