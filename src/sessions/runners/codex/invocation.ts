import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolveShim } from "../../../system/windows";
import { copyImages } from "../../images";
import type { Program } from "../../supervisor/child";
import type { Session } from "../../supervisor/session";
import type { ProgramWork } from "../program";

// OpenAI's strict schemas allow no optional field and no open object.
type Schema = Record<string, unknown>;

const isObject = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function strictProperties(properties: Schema, required: unknown): Schema {
  const entries = Object.entries(properties).map(([name, property]) => {
    const strict = strictSchema(property);
    const isRequired = Array.isArray(required) && required.includes(name);
    return [name, isRequired ? strict : { anyOf: [strict, { type: "null" }] }];
  });
  const names = Object.keys(properties);
  return { properties: Object.fromEntries(entries), required: names, additionalProperties: false };
}

/** Every field becomes required, and one that was optional may be null. */
function strictSchema(schema: unknown): unknown {
  if (!isObject(schema)) return schema;
  const { $schema: _draft, properties, items, anyOf, oneOf, ...rest } = schema;
  const choices = anyOf ?? oneOf;
  return {
    ...rest,
    ...(isObject(properties) && strictProperties(properties, schema.required)),
    ...(isObject(items) && { items: strictSchema(items) }),
    ...(Array.isArray(choices) && { anyOf: choices.map(strictSchema) }),
  };
}

/** Reads an answer to a strict schema. No role's output has a null of its own. */
export function parseStrictAnswer(text: string): unknown {
  return JSON.parse(text, (_name, value: unknown) => value ?? undefined);
}

/** The last is where a key stored in the editor arrives. */
export const KEY_VARIABLES = ["CODEX_API_KEY", "OPENAI_API_KEY", "MILLWRIGHT_KEY"];

export const NO_SANDBOX_CODE = 97;

const OPENAI = "https://api.openai.com/v1";

/** These reach other hosts, outlive the session, run a repository's code, or retry without end. */
const FEATURES_OFF = `apps plugins remote_plugin hooks goals image_generation shell_snapshot
  daemon_auto_start daemon_updates model_catalog_lookup api_key_model_discovery
  unbounded_connection_retries`.split(/\s+/);

function settingsFor(keyVariable: string, baseUrl: string): string[] {
  const provider = `name="Millwright",base_url=${JSON.stringify(baseUrl)},env_key="${keyVariable}"`;
  return [
    'model_provider="millwright"',
    `model_providers.millwright={${provider},wire_api="responses",stream_max_retries=2}`,
    'approval_policy="never"',
    // By default the model's own commands are given the key.
    `shell_environment_policy.exclude=["${keyVariable}"]`,
    // The change under review could have written these instructions.
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "agents.enabled=false",
    'web_search="disabled"',
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
  ];
}

/** A home that lasts one session holds no sign-in, config or memory of the operator's. */
function environmentFor({ env, spec }: Session, keyVariable: string): Record<string, string> {
  // Codex installs its sandbox's helper only in a home outside its temporary folder.
  const own = { CODEX_HOME: join(spec.temp, "codex"), TMPDIR: join(spec.temp, "tmp") };
  for (const folder of Object.values(own)) mkdirSync(folder);
  // A repository's `env` could set these, and they choose where Codex connects.
  const kept = Object.entries(env).filter(
    ([name]) => name === keyVariable || !/^CODEX_/i.test(name),
  );
  return { ...Object.fromEntries(kept), ...own };
}

/** Where its sandbox cannot start, every command fails unseen and Codex still gives a verdict. */
function afterTryingSandbox(program: Program): Program {
  // Its sandbox needs this folder, which Codex cannot make from inside ours.
  if (process.platform === "linux")
    mkdirSync(`/tmp/codex-daemon-${process.getuid?.()}`, { recursive: true, mode: 0o700 });
  const script = `"$0" sandbox -- /bin/sh -c : </dev/null || exit ${NO_SANDBOX_CODE}; exec "$0" "$@"`;
  return { ...program, file: "/bin/sh", args: ["-c", script, program.file, ...program.args] };
}

export function codexProgram(
  file: string,
  work: ProgramWork,
  session: Session,
  keyVariable: string,
): Program {
  const schemaFile = join(session.spec.temp, "schema.json");
  writeFileSync(schemaFile, JSON.stringify(strictSchema(work.outputSchema)));
  const settings = settingsFor(keyVariable, session.env.OPENAI_BASE_URL ?? OPENAI);
  const off = work.access === "none" ? [...FEATURES_OFF, "shell_tool", "view_image"] : FEATURES_OFF;
  // macOS allows no sandbox inside another, and ours already keeps the worktree read-only.
  const confinesItself = process.platform !== "darwin" || session.spec.sandbox === null;
  const args = [
    ["exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"],
    ["--sandbox", confinesItself ? "read-only" : "danger-full-access"],
    copyImages(session.spec.temp, work.images).flatMap((image) => ["--image", image]),
    ["--model", work.model, "--output-schema", schemaFile],
    settings.flatMap((setting) => ["--config", setting]),
    off.flatMap((feature) => ["--disable", feature]),
    [...work.command.slice(1), "-"],
  ].flat();
  const program = resolveShim({ file, args, env: environmentFor(session, keyVariable) });
  const needsSandbox = work.access !== "none" && confinesItself;
  return needsSandbox && process.platform !== "win32" ? afterTryingSandbox(program) : program;
}
