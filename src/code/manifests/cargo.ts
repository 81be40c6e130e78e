import { parse } from "smol-toml";
import { optionalText, tableAt } from "../tables";
import type { Declared, Dependency } from "./manifest";

const SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies"];

function dependencyOf([alias, wanted]: [string, unknown]): Dependency {
  const details = tableAt(wanted);
  const source = typeof wanted === "string" ? wanted : (details.git ?? details.version);
  return {
    name: optionalText.parse(details.package) ?? alias,
    alias,
    version: optionalText.parse(source) ?? "",
    folder: optionalText.parse(details.path),
    isLink: "workspace" in details,
  };
}

const forbids = (publish: unknown): boolean =>
  publish === false || (Array.isArray(publish) && publish.length === 0);

export function readCargoToml(text: string): Declared {
  const toml = parse(text);
  const holders = [toml, toml.workspace, ...Object.values(tableAt(toml, "target"))];
  const { name, publish } = tableAt(toml, "package");
  const library = tableAt(toml, "lib");
  const shared = tableAt(toml, "workspace", "package").publish;
  return {
    name: optionalText.parse(name),
    importName: optionalText.parse(library.name),
    isPrivate: forbids(publish),
    followsWorkspace: tableAt(publish).workspace === true,
    areMembersPrivate: shared === undefined ? undefined : forbids(shared),
    dependencies: holders
      .flatMap((holder) => SECTIONS.flatMap((key) => Object.entries(tableAt(holder, key))))
      .map(dependencyOf),
    entries: { ".": [optionalText.parse(library.path) ?? "src/lib.rs"] },
  };
}
