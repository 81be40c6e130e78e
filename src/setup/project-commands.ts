// Reads the commands that a project's CI and git hooks run.
import { posix } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { unlessBroken } from "../core/refusal";
import type { Checkout } from "../core/toolchains/toolchain";

export type ProjectCommand = {
  command: string;
  /** The file that names it. */
  source: string;
  folder: string;
  /** Why it cannot be a check as it stands. Completes "Left out, as …". */
  unfit?: string;
};

const CONDITIONAL = "it runs only under a condition";

/** Each command of a script, in the folder that its `cd` lines lead to. */
function commandsIn(script: string, place: Omit<ProjectCommand, "command">): ProjectCommand[] {
  const lines = script
    .replaceAll("\\\n", " ")
    .split(/\n|&&/)
    .map((line) => line.replace(/(^|\s)#.*/, "").replaceAll(/\s+/g, " "))
    .flatMap((line) => line.trim() || []);
  const branches = lines.some((line) => /^(if|for|while|case) /.test(line));
  let { folder } = place;
  return lines.flatMap((command) => {
    const [, target] = /^cd (.+)$/.exec(command) ?? [];
    if (target) folder = posix.join(folder, target);
    const needsShell = /[$`|;<>&]/.test(command) ? "it uses variables or a pipe" : undefined;
    const unfit = place.unfit ?? (branches ? CONDITIONAL : needsShell);
    return target
      ? []
      : {
          command,
          source: place.source,
          folder: posix.join(folder, ".").replace(/\/$/, ""),
          unfit,
        };
  });
}

function readYaml(checkout: Checkout, file: string): unknown {
  return unlessBroken(() => parse(checkout.read(file), { merge: true, logLevel: "error" }));
}

const optionalText = z.string().optional().catch(undefined);
const inFolder = { "working-directory": optionalText };
const defaults = z.object({ run: z.object(inFolder) }).optional();
const conditions = { if: z.unknown().optional(), "continue-on-error": z.unknown().optional() };
const step = z.object({
  run: optionalText,
  uses: optionalText,
  ...inFolder,
  ...conditions,
});

const workflowSchema = z.object({
  on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown())]),
  defaults,
  jobs: z.record(
    z.string(),
    z.object({ defaults, steps: z.array(step).default([]), ...conditions }),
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
      return commandsIn(one.run ?? "", { source, folder, unfit });
    }),
  );
}

const CONDITIONS = ["when", "if", "only", "rules", "condition", "environment", "allow_failure"];

/** The commands under these keys, at any depth. Each such key starts at the project's top. */
function commandsUnder(
  value: unknown,
  keys: string[],
  place: Omit<ProjectCommand, "command">,
): ProjectCommand[] {
  if (typeof value !== "object" || value === null) return [];
  const unfit = CONDITIONS.some((key) => key in value) ? CONDITIONAL : place.unfit;
  return Object.entries(value).flatMap(([key, one]) => {
    const lines = [one].flat(2).filter((line) => typeof line === "string");
    return keys.includes(key) && lines.length > 0
      ? commandsIn(lines.join("\n"), { ...place, unfit })
      : commandsUnder(one, keys, { ...place, unfit });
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
  return all.map((one) =>
    isInside(one.folder)
      ? one
      : { ...one, folder: ".", unfit: "its folder is not one of the project's" },
  );
}
