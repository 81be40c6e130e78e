import { type Ecosystem, folderOf } from "../places";
import { readCargoToml } from "./cargo";
import { readGoMod } from "./go-mod";
import type { Declared, Manifest } from "./manifest";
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

export function readManifest(ecosystem: Ecosystem, path: string, text: string): Manifest {
  const place = { path, folder: folderOf(path).replace(/(^|\/)requirements$/, "") };
  try {
    return { ...readers[ecosystem](text.replaceAll("\r\n", "\n"), path), ...place };
  } catch {
    return { dependencies: [], isFlawed: true, ...place };
  }
}
