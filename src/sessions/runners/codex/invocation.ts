import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolveShim } from "../../../system/windows";
import { copyImages } from "../../images";
import type { Program } from "../../supervisor/child";
import type { Session } from "../../supervisor/session";
import { codexSettings, FEATURES_OFF, OPENAI } from "../codex-settings";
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
  const settings = codexSettings(keyVariable, session.env.OPENAI_BASE_URL ?? OPENAI);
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
