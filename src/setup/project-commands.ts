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
const env = z.record(z.string(), z.coerce.string()).optional().catch(undefined);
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

function workflowCommands(checkout: Checkout, source: string): ProjectCommand[] {
  const workflow = workflowSchema.safeParse(readYaml(checkout, source)).data;
  if (!workflow || !runsOnChanges(workflow)) return [];
  return Object.values(workflow.jobs).flatMap((job) =>
    job.steps.flatMap((one) => {
      const places = [one, job.defaults?.run, workflow.defaults?.run];
      const folder = places.map((place) => place?.["working-directory"]).find(Boolean) ?? ".";
      const action = one.uses?.split("@")[0];
      if (action) return { command: action, source, folder, unfit: "only CI can run an action" };
      const isOptional = [one, job].some((each) => each["continue-on-error"] === true);
      const unfit = isOptional
        ? "CI lets it fail"
        : (one.if ?? job.if) === undefined
          ? undefined
          : CONDITIONAL;
      const variables = { ...workflow.env, ...job.env, ...one.env };
      return commandsIn(one.run ?? "", { source, folder, unfit, variables });
    }),
  );
}

const CONDITIONS = ["when", "if", "only", "rules", "condition", "environment", "allow_failure"];

/** The commands under these keys, at any depth. Each such key starts at the project's top. */
function commandsUnder(value: unknown, keys: string[], place: Place): ProjectCommand[] {
  if (typeof value !== "object" || value === null) return [];
  const unfit = CONDITIONS.some((key) => key in value) ? CONDITIONAL : place.unfit;
  const own = "variables" in value ? env.parse(value.variables) : undefined;
  const inside = { ...place, unfit, variables: { ...place.variables, ...own } };
  return Object.entries(value).flatMap(([key, one]) => {
    const lines = [one].flat(2).filter((line) => typeof line === "string");
    return keys.includes(key) && lines.length > 0
      ? commandsIn(lines.join("\n"), inside)
      : commandsUnder(one, keys, inside);
  });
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
