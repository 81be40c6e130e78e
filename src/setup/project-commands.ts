// Reads the commands that a project's CI and git hooks run.
import { parse } from "yaml";
import * as z from "zod";
import { unlessBroken } from "../core/refusal";
import type { Checkout } from "../core/toolchains/toolchain";
import {
  commandsIn,
  CONDITIONAL,
  type Place,
  type ProjectCommand,
  withScriptOpened,
} from "./shell-commands";

function readYaml(checkout: Checkout, file: string): unknown {
  return unlessBroken(() => parse(checkout.read(file), { merge: true, logLevel: "error" }));
}

const optionalText = z.string().optional().catch(undefined);
const inFolder = { "working-directory": optionalText };
const defaults = z.object({ run: z.object(inFolder) }).optional();
const conditions = { if: z.unknown().optional(), "continue-on-error": z.unknown().optional() };
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const described = z.object({ value: scalar }).transform(({ value }) => value);
const env = z
  .record(z.string(), z.union([scalar, described]).catch(""))
  .optional()
  .catch(undefined);
const step = z.object({
  run: optionalText,
  uses: optionalText,
  env,
  ...inFolder,
  ...conditions,
});

const workflowSchema = z.object({
  on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown())]),
  defaults,
  env,
  jobs: z.record(
    z.string(),
    z.object({ defaults, env, steps: z.array(step).default([]), ...conditions }),
  ),
});

/** A push of tags alone is a release. */
function runsOnChanges({ on }: z.infer<typeof workflowSchema>): boolean {
  if (typeof on === "string" || Array.isArray(on))
    return [on].flat().some((event) => /^(push|pull_request|merge_group)$/.test(event));
  const filters = Object.keys(on.push ?? {});
  const isRelease = filters.includes("tags") && !filters.some((one) => one.startsWith("branches"));
  return ("push" in on && !isRelease) || "pull_request" in on || "workflow_call" in on;
}

const actionSchema = z.object({ runs: z.object({ steps: z.array(step) }) });

/** `job` is where its job runs. An action of the project's own is read, but not those that it uses. */
function stepCommands(
  checkout: Checkout,
  one: z.infer<typeof step>,
  job: Place,
  isInAction = false,
): ProjectCommand[] {
  const place = {
    source: job.source,
    folder: one["working-directory"] ?? job.folder,
    unfit: unfitBy(one) ?? job.unfit,
    variables: { ...job.variables, ...one.env },
  };
  const action = one.uses?.split("@")[0];
  if (!action) return commandsIn(one.run ?? "", place);
  const files = ["yml", "yaml"].map((type) => `${action.slice(2)}/action.${type}`);
  const source = /^\.\/(?!.*\.\.)/.test(action) && !isInAction && files.find(checkout.has);
  const steps = source && actionSchema.safeParse(readYaml(checkout, source)).data?.runs.steps;
  if (!steps) return [{ ...place, command: action, unfit: "only CI can run an action" }];
  const inside = { ...place, source, folder: "." };
  return steps.flatMap((own) => stepCommands(checkout, own, inside, true));
}

function unfitBy(part: { if?: unknown; "continue-on-error"?: unknown }): string | undefined {
  if (part["continue-on-error"] === true) return "CI lets it fail";
  return part.if === undefined ? undefined : CONDITIONAL;
}

function workflowCommands(checkout: Checkout, source: string): ProjectCommand[] {
  const workflow = workflowSchema.safeParse(readYaml(checkout, source)).data;
  if (!workflow || !runsOnChanges(workflow)) return [];
  return Object.values(workflow.jobs).flatMap((job) => {
    const folders = [job, workflow].map((one) => one.defaults?.run["working-directory"]);
    const variables = { ...workflow.env, ...job.env };
    const place = { source, folder: folders.find(Boolean) ?? ".", unfit: unfitBy(job), variables };
    return job.steps.flatMap((one) => stepCommands(checkout, one, place));
  });
}

const CONDITIONS = ["when", "if", "only", "rules", "condition", "environment", "allow_failure"];

const linesOf = (value: unknown): string[] =>
  [value].flat(2).filter((line) => typeof line === "string");

const jobSchema = z.object({
  variables: env,
  before_script: z.unknown().optional(),
  working_directory: optionalText,
});

/** The commands under these keys, at any depth. Each such key starts in its job's folder. */
function commandsUnder(value: unknown, keys: string[], place: Place): ProjectCommand[] {
  if (typeof value !== "object" || value === null) return [];
  const job = jobSchema.safeParse(value).data ?? {};
  const moves = linesOf(job.before_script).flatMap((line) => /^cd (\S+)$/.exec(line)?.[1] ?? []);
  // CircleCI's own folder for the checkout is an absolute one.
  const named = [job.working_directory?.replace(/^(~\/[^/]+|\/.*)/, ".") ?? [], moves].flat();
  const inside = {
    source: place.source,
    folder: named.at(-1) ?? place.folder,
    unfit: CONDITIONS.some((key) => key in value) ? CONDITIONAL : place.unfit,
    variables: { ...place.variables, ...job.variables },
  };
  return Object.entries(value).flatMap(([key, one]) =>
    keys.includes(key) && linesOf(one).length > 0
      ? commandsIn(linesOf(one).join("\n"), inside)
      : commandsUnder(one, keys, inside),
  );
}

/** YAML files, each with the keys that hold its commands. */
const COMMAND_KEYS = {
  ".gitlab-ci.yml": ["script"],
  ".circleci/config.yml": ["run", "command"],
  ".travis.yml": ["script"],
  "azure-pipelines.yml": ["script", "bash"],
  "bitbucket-pipelines.yml": ["script"],
  "lefthook.yml": ["run"],
  ".pre-commit-config.yaml": ["entry"],
};

const HOOK_SCRIPTS = [".husky", ".githooks"].flatMap((folder) =>
  ["pre-commit", "pre-push"].map((hook) => `${folder}/${hook}`),
);

const preCommitSchema = z.object({
  repos: z.array(z.object({ repo: z.string(), hooks: z.array(z.object({ id: z.string() })) })),
});

function preCommitHooks(checkout: Checkout): ProjectCommand[] {
  const source = ".pre-commit-config.yaml";
  const repos = preCommitSchema.safeParse(readYaml(checkout, source)).data?.repos ?? [];
  const ids = repos.flatMap(({ repo, hooks }) => (repo === "local" ? [] : hooks));
  if (ids.length === 0) return [];
  const unfit = "its hooks download their own programs and may rewrite files";
  return [{ command: "pre-commit run", source, folder: ".", unfit }];
}

/** CI's come first, in the order in which it runs them. */
export function projectCommands(checkout: Checkout): ProjectCommand[] {
  const workflows = [".github", ".gitea", ".forgejo"].flatMap((forge) =>
    checkout.list(`${forge}/workflows`).map((name) => `${forge}/workflows/${name}`),
  );
  const listed = Object.entries(COMMAND_KEYS).flatMap(([source, keys]) => {
    const read = (): ProjectCommand[] =>
      commandsUnder(readYaml(checkout, source), keys, { source, folder: "." });
    // An anchor may refer to itself.
    return unlessBroken(read) ?? [];
  });
  const all = [
    ...workflows.flatMap((file) =>
      /\.ya?ml$/i.test(file) ? workflowCommands(checkout, file) : [],
    ),
    ...listed,
    ...HOOK_SCRIPTS.flatMap((source) => commandsIn(checkout.read(source), { source, folder: "." })),
    ...preCommitHooks(checkout),
  ];
  const isInside = (folder: string): boolean =>
    /^(?!\/|\.\.)[\w./ -]+$/.test(folder) && checkout.has(folder);
  const placed = (one: ProjectCommand): ProjectCommand =>
    isInside(one.folder)
      ? one
      : { ...one, folder: ".", unfit: "its folder is not one of the project's" };
  return all.flatMap((one) => withScriptOpened(checkout, placed(one))).map(placed);
}
