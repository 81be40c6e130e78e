// The auto-run parts of files that are mostly about something else. Other changes to them are ordinary.
import { tableAt, texts } from "../../code/tables";
import { dataIn } from "./data";

/** Gives an empty list where nothing runs. Throws if the file cannot be read. */
export type Part = (text: string, path: string) => unknown[];

/** The entries whose keys match, in an order that does not depend on the file's. */
function picked(table: unknown, keys: RegExp): Record<string, unknown>[] {
  return Object.entries(tableAt(table))
    .filter(([key]) => keys.test(key))
    .toSorted(([a], [b]) => a.localeCompare(b, "en"))
    .map(([key, value]) => ({ [key]: value }));
}

const linesMatching = (text: string, pattern: RegExp): string[] =>
  text.split(/\r?\n/).filter((line) => pattern.test(line) && !line.startsWith("#"));

const LIFECYCLE_SCRIPT =
  /^((pre|post)?(install|uninstall|prepare|dependencies|publish|version)|(pre|post)pack|prepublishOnly|pnpm:devPreinstall|precommit|prepush|commitmsg|heroku-\w+|vercel-build)$/;
const HOOK_SETTING =
  /^(husky|simple-git-hooks|(lint|nano)-staged|gitHooks|ghooks|pre-(commit|push))$/;
const BUILD_PERMISSION = /^(trustedDependencies|allowScripts|lavamoat|gypfile)$/;
const PNPM_SETTING =
  /built|build|script|pnpmfile|configDep|registr|shell|nodeOptions|hooks|^git$|proxy|ssl|^ca(file)?$/i;

export const packageJson: Part = (text, path) => {
  const json = tableAt(dataIn(path, text));
  // Corepack runs whatever an address holds. A plain version comes from the registry.
  const isPlainManager = /^\w+@\d[\w.+-]*$/.test(String(json.packageManager));
  const built = Object.entries(tableAt(json.dependenciesMeta)).filter(
    ([, meta]) => "built" in tableAt(meta),
  );
  return [
    ...picked(json.scripts, LIFECYCLE_SCRIPT),
    ...picked(json, HOOK_SETTING),
    ...picked(json.config, HOOK_SETTING),
    ...picked(json, BUILD_PERMISSION),
    ...picked(json.pnpm, PNPM_SETTING),
    ...(isPlainManager ? [] : picked(json, /^packageManager$/)),
    ...built,
  ];
};

export const pnpmWorkspace: Part = (text, path) => picked(dataIn(path, text), PNPM_SETTING);

export const composerJson: Part = (text, path) => {
  const json = tableAt(dataIn(path, text));
  return [
    ...picked(json.scripts, /^((pre|post)-.*|init|command)$/),
    ...picked(json.config, /^allow-plugins$/),
    ...picked(json.extra, /^(hooks|class)$/),
  ];
};

/** "hatchling>=1.2" as "hatchling". One that comes from an address stays whole. */
const withoutVersion = (requirement: string): string =>
  requirement.includes("@") ? requirement : requirement.replace(/[<>=!~][^;]*/, "").trim();

export const pyproject: Part = (text, path) => {
  const toml = dataIn(path, text);
  const tool = (...keys: string[]): Record<string, unknown> => tableAt(toml, "tool", ...keys);
  const system = tableAt(toml, "build-system");
  const backend = String(system["build-backend"]).replace(/:.*/, "").replaceAll(".", "/");
  const hatch = [tool("hatch", "build"), tool("hatch", "metadata")];
  const targets = Object.values(tool("hatch", "build", "targets"));
  return [
    ...picked(system, /^(build-backend|backend-path)$/),
    // The files of a back end that lives in the repository.
    ...texts.parse(system["backend-path"]).map((folder) => `python ${folder}/${backend}`),
    ...texts.parse(system.requires).map(withoutVersion).toSorted(),
    ...[...hatch, ...targets].flatMap((table) => picked(table, /^hooks$/)),
    ...picked(tool("setuptools"), /^cmdclass$/),
    ...picked(tool("poetry"), /^(build|source|requires-plugins)$/),
    ...picked(tool("pdm"), /^(source|plugins)$/),
    ...picked(tool("pdm", "build"), /^(custom-hook|run-setuptools)$/),
    ...picked(tool("pdm", "scripts"), /^(pre|post)_/),
    ...[tool("uv"), tool("uv", "pip")].flatMap((table) =>
      picked(table, /index|find-links|insecure|mirror|^no-build|^extra-build/),
    ),
  ];
};

export const cargoToml: Part = (text, path) => {
  const toml = tableAt(dataIn(path, text));
  return [...picked(toml.package, /^build$/), ...picked(toml.lib, /^proc[-_]macro$/)];
};

export const setupCfg: Part = (text) =>
  text
    .replaceAll("\r\n", "\n")
    .match(/^(cmdclass|setup_requires|index.url|find.links)\s*[=:].*(\n[ \t].*)*/gm) ?? [];

/** Maven's plugins and extensions, and MSBuild's targets, tasks and imports. */
export const buildSteps: Part = (text) =>
  text
    .replaceAll(/\s+/g, " ")
    .match(
      /<(plugins|extensions|pluginRepositories|Target|UsingTask|Import|P\w+BuildEvent)\b([^>]*\/>|.*?(<\/\1>|$))/g,
    ) ?? [];

/** A string that can hold no code and cannot end another string. */
const PLAIN = String.raw`(?:"[^"'\\$#\n]*"|'[^"'\\$#\n]*')`;
const VERSION =
  /(version(?:Name|_*)[ \t]*(?::=|[=: ])[ \t]*)(["'])[\w.+-]*\2|(versionCode[ =]+)\d+/gi;
const DESCRIPTION = new RegExp(
  String.raw`((?:^[ \t]*(?:\w+\.)?|[(,] ?)(?:description|summary) *= *)${PLAIN}`,
  "gm",
);
const REQUIREMENTS = new RegExp(
  String.raw`((?:install_requires|tests_require)\s*=\s*)\[(?:\s*${PLAIN}(?:\s*,)?)*\s*\]`,
  "g",
);
const DEPENDENCY_LINE = new RegExp(
  String.raw`^\s*(?:gem|pod|\w+\.add_\w*dependency|api|\w*(?:implementation|compileOnly|runtimeOnly))` +
    String.raw`[ (]+(?:${PLAIN}(?:, *(?:${PLAIN}|require: false))*|libs\.[\w.]+)\)?\s*$`,
  "i",
);

/** For a manifest that is a program: everything but its version, description and plain dependencies. */
export const code: Part = (text) =>
  text
    .replaceAll(VERSION, '$1$3""')
    .replaceAll(DESCRIPTION, '$1""')
    .replaceAll(REQUIREMENTS, "$1[]")
    .split(/\r?\n/)
    .filter((line) => line.trim() !== "" && !DEPENDENCY_LINE.test(line));

const BUILT_IN_DRIVER =
  /\s(merge=(text|binary|union)|diff=(ada|bash|bibtex|cpp|csharp|css|dts|elixir|fortran|fountain|golang|html|java|kotlin|markdown|matlab|objc|pascal|perl|php|python|ruby|rust|scheme|tex))(?=\s|$)/g;

/** Switching a filter off counts too, since it may be the one that encrypts. */
export const gitDrivers: Part = (text) => {
  const macros = [...text.matchAll(/^\[attr\](\S+).*\s(filter|merge|diff)=/gm)];
  const isDriver = (word: string): boolean =>
    /^(filter|merge|diff)=|^[-!]filter$/.test(word) || macros.some(([, name]) => name === word);
  return linesMatching(text.replaceAll(BUILT_IN_DRIVER, ""), /\S/).flatMap((line) => {
    const [pattern, ...attributes] = line.trim().split(/\s+/);
    return attributes.some(isDriver) ? [[pattern, ...attributes]] : [];
  });
};

/** A version is ordinary. A path, a commit or a template has the tool run from somewhere else. */
export const toolSources: Part = (text) =>
  linesMatching(text, /\b(path|ref)["']?\s*[:=]|\{[{%]|:\/\//);

const COMMANDS_IN_HEADER = /\b(hooks|mcpServers|allowed-tools|permissionMode)["']?\s*:/;

/** Claude Code runs a skill's hooks and its !`commands`, and lets it use its tools unasked. */
export const agentCommands: Part = (text) => {
  const plain = text.replaceAll("\r\n", "\n");
  const header = /^---\s*\n(.*?)\n---/s.exec(plain)?.[1] ?? "";
  const inline = plain.match(/(?<!\S)!`[^`]+`|^```!.*?^```/gms) ?? [];
  return [...(COMMANDS_IN_HEADER.test(header) ? [header] : []), ...inline];
};
