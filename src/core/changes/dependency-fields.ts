// Takes from a change which packages it wants, and nothing that would run while they are fetched.
import { parse, stringify } from "smol-toml";
import * as z from "zod";
import { isLockFile, nameOf } from "./dependency-files";
import type { FileDiff } from "./diff";

type Format = { read(text: string): unknown; write(value: object): string; fields: string[] };

const tableSchema = z.record(z.string(), z.unknown());

/** The rest of these files may name scripts, a build back end or the package manager itself. */
const MIXED: Record<string, Format> = {
  "package.json": {
    read: JSON.parse,
    write: JSON.stringify,
    fields: `name version workspaces dependencies devDependencies optionalDependencies
      peerDependencies peerDependenciesMeta overrides resolutions pnpm.overrides`.split(/\s+/),
  },
  "pyproject.toml": {
    read: parse,
    write: stringify,
    fields: `project.version project.dependencies project.optional-dependencies dependency-groups
      tool.uv.dev-dependencies tool.uv.sources tool.poetry.dependencies
      tool.poetry.group`.split(/\s+/),
  },
};

/** Lock files, and manifests that hold no command. */
export function onlyListsPackages(path: string): boolean {
  return isLockFile(path) || ["Cargo.toml", "go.mod"].includes(nameOf(path));
}

export function mixesPackagesAndCommands(path: string): boolean {
  return Object.hasOwn(MIXED, nameOf(path));
}

function withField(base: unknown, other: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return other;
  const { [key]: old, ...others } = tableSchema.safeParse(base).data ?? {};
  const value = withField(old, tableSchema.safeParse(other).data?.[key], rest);
  if (value !== undefined) return { ...others, [key]: value };
  return base === undefined ? undefined : others;
}

/** Trunk's manifest with the change's packages. Trunk's alone, if either cannot be read. */
export function withPackagesOf(path: string, onTrunk: string, changed: string): string {
  const format = MIXED[nameOf(path)];
  if (!format) return onTrunk;
  try {
    const wanted = format.read(changed);
    const mixed = format.fields.reduce(
      (base, field) => withField(base, wanted, field.split(".")),
      onTrunk === "" ? {} : format.read(onTrunk),
    );
    return format.write(tableSchema.parse(mixed));
  } catch {
    return onTrunk;
  }
}

/** A locked package cannot be swapped this way, since its checksum would have to change too. */
export function onlySetsVersion({ path, status, patch }: FileDiff): boolean {
  const edits = /^@@ .*/ms.exec(patch)?.[0].match(/^[+-].*/gm) ?? [];
  const isVersion = (edit: string): boolean =>
    /^.\s*"?version"?\s*[:=]\s*"[\w.+-]+",?\s*$/.test(edit);
  const isManifest = onlyListsPackages(path) || mixesPackagesAndCommands(path);
  return isManifest && status === "modified" && edits.length > 0 && edits.every(isVersion);
}
