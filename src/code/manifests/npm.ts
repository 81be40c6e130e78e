import { optionalText, tableAt } from "../tables";
import type { Declared, Dependency } from "./manifest";

const SECTIONS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

function dependencyOf([key, wanted]: [string, unknown]): Dependency {
  const version = String(wanted);
  const [, name, range = "*"] = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(version) ?? [];
  if (name) return { name, version: range, alias: key };
  return {
    name: key,
    version,
    folder: /^(?:link:|portal:|file:|(?=\.))(?!.*gz$)(.+)/.exec(version)?.[1],
    isLink: version.startsWith("workspace:"),
  };
}

/** Conditions nest, and each leaf is a file. */
function targetsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(targetsOf) : [];
}

function entriesOf(json: Record<string, unknown>): Record<string, string[]> {
  const subpaths = Object.entries(tableAt(json.exports)).filter(([key]) => key.startsWith("."));
  if (subpaths.length > 0)
    return Object.fromEntries(subpaths.map(([key, value]) => [key, targetsOf(value)]));
  const main = targetsOf([json.exports, json.source, json.main, json.module, json.types]);
  return main.length > 0 ? { ".": main } : {};
}

export function readPackageJson(text: string): Declared {
  const json = tableAt(JSON.parse(text));
  const name = optionalText.parse(json.name);
  const bins = typeof json.bin === "string" ? { [name ?? ""]: json.bin } : tableAt(json.bin);
  const dependencies = SECTIONS.flatMap((key) => Object.entries(tableAt(json, key))).map(
    dependencyOf,
  );
  // One that says no more than {"type": "module"} makes no package.
  const isPackage = name !== undefined || dependencies.length > 0;
  return {
    name: isPackage ? (name ?? "") : undefined,
    isPrivate: String(json.private) === "true" || name === undefined,
    dependencies,
    entries: entriesOf(json),
    commands: Object.fromEntries(Object.entries(bins).map(([key, file]) => [key, String(file)])),
  };
}
