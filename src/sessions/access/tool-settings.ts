// Copies of the operator's package manager settings, with all tokens removed, for the sandbox.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { parse as parseYaml, stringify as toYaml } from "yaml";
import * as z from "zod";
import { messageOf, Refusal } from "../../core/refusal";
import { withoutLogins } from "../../core/text";
import { merged } from "../../core/toolchains/table";
import { type SettingsFile, variableName } from "../../core/toolchains/toolchain";
import { expand, type HostPaths } from "./host";

/** A token that was removed from a copy. Setting this variable restores it. */
type Token = { name: string; value: string | undefined; host: string | undefined };

type Cleaned = { text: string; tokens: Token[] };

type Clean = (text: string) => Cleaned;

/** `file` is where the operator has it. */
export type ToolSettings = SettingsFile & Cleaned & { name: string; file: string };

const SECRET_KEY = /auth|token|password|secret|credential|otp$|key(file)?$|client-?cert/i;
/** These name the operator's own folders, or a proxy to which only the sandbox's own has a route. */
const LOCAL_KEY =
  /^(prefix|.*cache.*|.*(store|global|state|logs)-?(dir|folder)|yarnPath|plugins|(https?|no)?[-_]?proxy)$/i;

/** The names that a text has in the form `${NAME}`. */
export function variablesIn(text: string): string[] {
  return [...text.matchAll(/\$\{([A-Za-z_]\w*)(?:[:?-][^}]*)?\}/g)].flatMap(
    ([, name]) => name ?? [],
  );
}

const hostIn = (text: string): string | undefined => /\/\/(?:[^@/\s]*@)?([\w.-]+)/.exec(text)?.[1];

/** The key without its scope or registry prefix, as in `@auth0:registry`. */
const settingOf = (key: string): string => key.replace(/:$/, "").split(":").at(-1) ?? "";

/** `key = value` or `key value`, a line each. `setting` says what becomes of one. */
function lines(setting: (key: string, value: string) => [string, Token?]): Clean {
  return (text) => {
    const rows = text.split(/\r?\n/).map((row): [string, Token?] => {
      if (/^\s*[#;]/.test(row)) return [""];
      // A section's heading, or the next line of a value.
      if (/^(\[|\s+[^\s=]+\s*$)/.test(row)) return [withoutLogins(row)];
      const [, key = "", value = ""] = /^\s*"?([^\s="]+)"?\s*[=\s]\s*"?(.*?)"?\s*$/.exec(row) ?? [];
      if (key === "" || LOCAL_KEY.test(settingOf(key))) return [""];
      const isPlain = !SECRET_KEY.test(settingOf(key)) && withoutLogins(value) === value;
      return isPlain ? [row] : setting(key, value);
    });
    const kept = rows.map(([row]) => row).filter(Boolean);
    return { text: `${kept.join("\n")}\n`, tokens: rows.flatMap(([, token]) => token ?? []) };
  };
}

/** npm reads variables in this file, so a token is replaced by the name of one. */
const npmrc = lines((key, value) => {
  const host = hostIn(key);
  const kind = /(?:^|:)_(authToken|auth|password)$/.exec(key)?.[1];
  if (/^(always-auth|auth-type)$/.test(key)) return [`${key}=${value}`];
  if (!kind) return [SECRET_KEY.test(settingOf(key)) ? "" : `${key}=${withoutLogins(value)}`];
  const [named] = variablesIn(value);
  const name = named ?? variableName("npm", kind.replace("authToken", "token"), host ?? "registry");
  return [`${key}=\${${name}}`, { name, value: named ? undefined : value, host }];
});

/** An address with a login comes back whole as the variable that overrides this setting. */
function addresses(variableFor: (key: string) => string, separator: string): Clean {
  return lines((key, value) =>
    SECRET_KEY.test(settingOf(key))
      ? [""]
      : [
          `${key.replace(/:$/, "")}${separator}${withoutLogins(value)}`,
          { name: variableFor(settingOf(key)), value, host: hostIn(value) },
        ],
  );
}

const tableSchema = z.record(z.string(), z.unknown());

function withoutTokens(value: unknown): unknown {
  if (typeof value === "string") return withoutLogins(value);
  if (Array.isArray(value)) return value.map(withoutTokens);
  const table = tableSchema.safeParse(value).data;
  if (!table) return value;
  // A table's key is the name of a scope or a registry, and may be any word.
  const isKept = ([key, part]: [string, unknown]): boolean =>
    typeof part === "boolean" ||
    tableSchema.safeParse(part).success ||
    !(SECRET_KEY.test(key) || LOCAL_KEY.test(key));
  const kept = Object.entries(table).filter(isKept);
  return Object.fromEntries(kept.map(([key, part]) => [key, withoutTokens(part)]));
}

const TOML = { read: parseToml, write: toToml };
const YAML = { read: parseYaml, write: toYaml };

function tables(
  format: { read(text: string): unknown; write(value: unknown): string },
  wanted: RegExp,
): Clean {
  return (text) => {
    const all = Object.entries(tableSchema.parse(format.read(text) ?? {}));
    const picked = Object.fromEntries(all.filter(([key]) => wanted.test(key)));
    return { text: format.write(withoutTokens(picked)), tokens: [] };
  };
}

function cleaner(format: SettingsFile["format"]): Clean {
  if (format.kind === "npmrc") return npmrc;
  if (format.kind === "lines") return addresses(format.variableFor, format.separator);
  if (format.kind === "text") return (text) => ({ text: format.clean(text), tokens: [] });
  return tables(format.kind === "toml" ? TOML : YAML, format.keep);
}

const FILES: Record<string, SettingsFile> = {
  ...merged("settings"),
  mise: {
    places: (_, config) => [`${config}/mise/config.toml`],
    format: { kind: "toml", keep: /^(tools|settings)$/ },
  },
};

export function textOf(file: string): string {
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
}

/** The settings files that the operator has. Throws a refusal if one cannot be read. */
export function toolSettings(host: HostPaths): ToolSettings[] {
  const { env, project } = host;
  return Object.entries(FILES).flatMap(([name, tool]) => {
    const paths = tool
      .places(env, env.XDG_CONFIG_HOME || "~/.config")
      .map((one) => expand(host, one));
    const file = paths.find(existsSync) ?? paths[0] ?? "";
    const isNeeded = tool.neededBy !== undefined && existsSync(join(project.root, tool.neededBy));
    if (!existsSync(file) && !isNeeded) return [];
    try {
      return { ...tool, ...cleaner(tool.format)(textOf(file)), name, file };
    } catch (error) {
      // A parser's message quotes the file, which may hold a token.
      const [cause] = messageOf(error).split("\n");
      const because = `${file} cannot be read, so its registries cannot reach the sandbox: ${cause}`;
      throw new Refusal(because, `Correct ${basename(file)}, then retry.`);
    }
  });
}

const CERTIFICATE_SETTING =
  /^\s*(?:cafile|cert|cainfo|https?CaFilePath|caFilePath)\s*[=:\s]\s*"?([~/][^"\n]*)/gim;

export function certificatesIn(host: HostPaths, { text }: ToolSettings): string[] {
  const named = [...text.matchAll(CERTIFICATE_SETTING)].map(([, path = ""]) => path.trim());
  return named.map((path) => expand(host, path));
}
