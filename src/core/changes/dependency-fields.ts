// Extracts a change's package lists, without any script that would run during an install.
import { parse, stringify } from "smol-toml";
import * as z from "zod";
import { nameOf } from "../paths";
import { allOf } from "../toolchains/table";
import { isLockFile } from "./dependency-files";
import type { FileDiff } from "./diff";

type Format = { read(text: string): unknown; write(value: object): string };

const tableSchema = z.record(z.string(), z.unknown());

const FORMATS: Record<"json" | "toml", Format> = {
  json: { read: JSON.parse, write: JSON.stringify },
  toml: { read: parse, write: stringify },
};

const MIXED = new Map(allOf("packageFields").map((manifest) => [manifest.file, manifest]));

/** Lock files, and manifests that hold no command. */
export function onlyListsPackages(path: string): boolean {
  return isLockFile(path) || allOf("plainManifests").includes(nameOf(path));
}

export function mixesPackagesAndCommands(path: string): boolean {
  return MIXED.has(nameOf(path));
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
  const manifest = MIXED.get(nameOf(path));
  if (!manifest) return onTrunk;
  const format = FORMATS[manifest.format];
  const fields = manifest.fields.split(/\s+/);
  try {
    const wanted = format.read(changed);
    const mixed = fields.reduce(
      (base, field) => withField(base, wanted, field.split(".")),
      onTrunk === "" ? {} : format.read(onTrunk),
    );
    return format.write(tableSchema.parse(mixed));
  } catch {
    return onTrunk;
  }
}

/** Whether only the version differs. Swapping a locked package would also change its checksum. */
export function onlySetsVersion({ path, status, patch }: FileDiff): boolean {
  const edits = /^@@ .*/ms.exec(patch)?.[0].match(/^[+-].*/gm) ?? [];
  const isVersion = (edit: string): boolean =>
    /^.\s*"?version"?\s*[:=]\s*"[\w.+-]+",?\s*$/.test(edit);
  const isManifest = onlyListsPackages(path) || mixesPackagesAndCommands(path);
  return isManifest && status === "modified" && edits.length > 0 && edits.every(isVersion);
}
