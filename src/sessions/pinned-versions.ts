// Finds the installs of the versions that a project pins. No version manager is run.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { unlessBroken } from "../core/refusal";
import { FileMemo } from "../system/fingerprint";
import { real } from "../system/paths";
import { expand, type HostPaths } from "./access/host";
import { textOf } from "./access/tool-settings";
import { findProgram } from "./find-program";

/** `folder` holds its programs, and is undefined if no version manager has it. */
export type Pin = { tool: string; version: string; file: string; folder: string | undefined };

type Wanted = [tool: string, version: string];

const version = z.union([z.string(), z.object({ version: z.string() })]);
const miseSchema = z.object({ tools: z.record(z.string(), z.union([version, z.array(version)])) });

function fromMise(text: string): Wanted[] {
  const { tools = {} } = unlessBroken(() => miseSchema.parse(parse(text))) ?? {};
  return Object.entries(tools).map(([tool, versions]) => {
    const [first = ""] = [versions].flat();
    return [tool, typeof first === "string" ? first : first.version];
  });
}

const fromLines = (text: string): Wanted[] =>
  [...text.matchAll(/^\s*([\w-]+)[ \t]+([^\s#]+)/gm)].map(([, tool = "", it = ""]) => [tool, it]);

const only =
  (tool: string) =>
  (text: string): Wanted[] => [[tool, /^\s*([^\s#]+)/m.exec(text)?.[1] ?? ""]];

/** The first file to pin a tool decides. */
const FILES = {
  "mise.toml": fromMise,
  ".mise.toml": fromMise,
  ".tool-versions": fromLines,
  ".nvmrc": only("node"),
  ".node-version": only("node"),
  ".python-version": only("python"),
};

const ASDF_NAMES: Record<string, string> = { node: "nodejs", go: "golang" };

/** Folders that hold one folder for each version. */
function installFolders({ env }: HostPaths, tool: string): string[] {
  const data = env.XDG_DATA_HOME ?? "~/.local/share";
  const ofNode = [
    `${env.NVM_DIR ?? "~/.nvm"}/versions/node`,
    `${env.FNM_DIR ?? `${data}/fnm`}/node-versions`,
  ];
  return [
    `${env.MISE_DATA_DIR ?? `${data}/mise`}/installs/${tool}`,
    `${env.ASDF_DATA_DIR ?? "~/.asdf"}/installs/${ASDF_NAMES[tool] ?? tool}`,
    ...(tool === "node" ? ofNode : []),
    ...(tool === "python" ? [`${env.PYENV_ROOT ?? "~/.pyenv"}/versions`] : []),
  ];
}

/** "20" is met by "v20.11.1" and not by "200". */
export function meetsPin(found: string, pinned: string): boolean {
  const [have = "", want] = [found, pinned].map((one) => one.replace(/^v|\.x$/gi, ""));
  return have === want || have.startsWith(`${want}.`);
}

function newestInstall(host: HostPaths, [tool, pinned]: Wanted): string | undefined {
  const installs = installFolders(host, tool).flatMap((place) => {
    const folder = expand(host, place);
    return (unlessBroken(() => readdirSync(folder)) ?? [])
      .filter((name) => meetsPin(name, pinned))
      .toSorted((one, other) => other.localeCompare(one, "en", { numeric: true }))
      .map((name) => join(folder, name));
  });
  const places = ["bin", "go/bin", "installation/bin", "."];
  return installs.flatMap((install) => places.map((one) => join(install, one))).find(existsSync);
}

const wanted = new FileMemo<Omit<Pin, "folder">[]>();

function readPins(root: string): Omit<Pin, "folder">[] {
  const pins = new Map<string, Omit<Pin, "folder">>();
  for (const [file, read] of Object.entries(FILES)) {
    for (const [name, pinned] of read(textOf(join(root, file)))) {
      const tool = Object.keys(ASDF_NAMES).find((one) => ASDF_NAMES[one] === name) ?? name;
      // The name becomes part of a path.
      if (pins.has(tool) || pinned === "" || !/^\w[\w-]*$/.test(tool)) continue;
      pins.set(tool, { tool, version: pinned, file });
    }
  }
  return [...pins.values()];
}

/** They are read from the operator's checkout, so a change cannot choose its own programs. */
export function pinnedVersions(host: HostPaths): Pin[] {
  const { root } = host.project;
  const files = Object.keys(FILES).map((file) => join(root, file));
  const pins = wanted.get(files, () => readPins(root));
  return pins.map((pin) => ({ ...pin, folder: newestInstall(host, [pin.tool, pin.version]) }));
}

export function pinnedFolders(host: HostPaths): string[] {
  return pinnedVersions(host).flatMap(({ folder }) => folder ?? []);
}

/** Corepack's own `pnpm` and `yarn`, for a machine where nobody has run `corepack enable`. */
export function corepackShims(host: HostPaths, path: string): string[] {
  const isPinned = textOf(join(host.project.root, "package.json")).includes('"packageManager"');
  const corepack = isPinned && findProgram("corepack", path);
  return corepack ? [join(dirname(real(corepack)), "..", "shims")].filter(existsSync) : [];
}
