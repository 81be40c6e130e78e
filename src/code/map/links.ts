// Where an import leads. That depends on the whole tree, so it is worked out when it is asked for.
import { folderHolds, folderOf, nameOf, seenFrom } from "../../core/paths";
import type { Codebase } from "../codebase";
import { conventions } from "../ecosystems/catalogue";
import { joined, sourceEcosystem } from "../places";

/** Python and Rust may end an import with a name from inside the module. Leading dots stay. */
const INNER_NAME = /(?<=^\.+)[^.]+$|(?<=[^.])(\.|::)[^.:]+$/;

async function goFolder(code: Codebase, path: string, name: string): Promise<string | undefined> {
  const { modulePath, folder = "" } = (await code.packageOf("go", path)) ?? {};
  if (modulePath === undefined || !folderHolds(modulePath, name)) return undefined;
  return `${joined(folder, seenFrom(modulePath, name)) || "."}/`;
}

/** From outside a package, as a test sees it. */
function installedPython(code: Codebase, specifier: string): Promise<string | undefined> {
  if (specifier.startsWith(".")) return Promise.resolve(undefined);
  const stems = ["", "src"].map((root) => joined(root, ...specifier.split(".")));
  return code.firstFile(stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]));
}

/** A file, or for Go a folder with a slash at its end. Undefined for other people's code. */
export async function targetOf(
  code: Codebase,
  path: string,
  specifier: string,
): Promise<string | undefined> {
  const ecosystem = sourceEcosystem(path);
  if (ecosystem === undefined) return undefined;
  if (ecosystem === "go") return goFolder(code, path, specifier);
  const resolve = async (name: string): Promise<string | undefined> =>
    (await conventions[ecosystem].resolve(code, path, name)) ??
    (ecosystem === "python" ? installedPython(code, name) : undefined);
  const module = ecosystem === "node" ? specifier : specifier.replace(INNER_NAME, "");
  return (await resolve(specifier)) ?? (module === specifier ? undefined : resolve(module));
}

/** What `targetOf` gives for an import of this file. */
export function moduleOf(path: string): string {
  return sourceEcosystem(path) === "go" ? `${folderOf(path) || "."}/` : path;
}

/** Whether an import is worth resolving, in a search for those of `path`. */
export function mayLeadTo(path: string, specifier: string): boolean {
  const stem = nameOf(path).replace(/(\.d)?\.\w+$/, "");
  const steps = specifier.split(/[/.:]+/);
  const goesByFolder = sourceEcosystem(path) === "go" || /^(index|__init__|mod|lib)$/.test(stem);
  if (!goesByFolder) return specifier.includes(stem);
  const folder = nameOf(folderOf(path));
  const isRelative = /^([./]+$|\.+\w+$|(crate|super)::\w+$)/.test(specifier);
  return folder === "" || isRelative || steps.includes(stem) || specifier.includes(folder);
}
