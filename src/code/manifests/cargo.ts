import { parse } from "smol-toml";
import { type Declared, type Dependency, optionalText, tableAt } from "./manifest";

const SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies"];

function dependencyOf([alias, wanted]: [string, unknown]): Dependency {
  const details = tableAt(wanted);
  const source = typeof wanted === "string" ? wanted : (details.git ?? details.version);
  return {
    name: optionalText.parse(details.package) ?? alias,
    alias,
    version: optionalText.parse(source) ?? "",
    isLink: "path" in details || "workspace" in details,
  };
}

export function readCargoToml(text: string): Declared {
  const toml = parse(text);
  const holders = [toml, toml.workspace, ...Object.values(tableAt(toml, "target"))];
  const { name, publish } = tableAt(toml, "package");
  const sharesSetting = tableAt(publish).workspace === true;
  return {
    name: optionalText.parse(name),
    // A workspace has no reason to share this setting unless it is to forbid publishing.
    isPrivate:
      publish === false || sharesSetting || (Array.isArray(publish) && publish.length === 0),
    dependencies: holders
      .flatMap((holder) => SECTIONS.flatMap((key) => Object.entries(tableAt(holder, key))))
      .map(dependencyOf),
    entries: { ".": [optionalText.parse(tableAt(toml, "lib").path) ?? "src/lib.rs"] },
  };
}
