import { folderHolds, folderOf } from "../../core/paths";
import { type Ecosystem, joined } from "../places";
import { readCargoToml } from "./cargo";
import { readGoMod } from "./go-mod";
import type { Declared, Dependency, Manifest } from "./manifest";
import { readPackageJson } from "./npm";
import { readPythonManifest } from "./python";

const readers: Record<Ecosystem, (text: string, path: string) => Declared> = {
  node: readPackageJson,
  python: readPythonManifest,
  go: readGoMod,
  rust: readCargoToml,
};

export const MANIFEST_NAMES: Record<Ecosystem, string[]> = {
  node: ["package.json"],
  python: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"],
  go: ["go.mod"],
  rust: ["Cargo.toml"],
};

/** A folder outside the repository is a source like any other. */
function placed(dependency: Dependency, from: string): Dependency {
  const { folder } = dependency;
  if (folder === undefined) return dependency;
  const isOutside = /^([/~]|[a-z]:)/i.test(folder) || folderHolds("..", joined(from, folder));
  return isOutside ? { ...dependency, version: folder } : { ...dependency, isLink: true };
}

export function readManifest(ecosystem: Ecosystem, path: string, text: string): Manifest {
  const place = { path, folder: folderOf(path).replace(/(^|\/)requirements$/, "") };
  const unreadable = { dependencies: [], isUnreadable: true, ...place };
  // UTF-16, as PowerShell writes it, would pass for a list of no requirements.
  if (text.includes("\0")) return unreadable;
  try {
    const declared = readers[ecosystem](text.replaceAll(/\r\n?/g, "\n"), path);
    const dependencies = declared.dependencies.map((one) => placed(one, folderOf(path)));
    return { ...declared, dependencies, ...place };
  } catch {
    return unreadable;
  }
}
