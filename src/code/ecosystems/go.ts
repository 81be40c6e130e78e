import { folderHolds, folderOf, seenFrom } from "../../core/paths";
import type { Codebase } from "../codebase";
import { joined } from "../places";
import type { Conventions, PublicModule } from "./conventions";

/** A module's path has three steps on these hosts, and usually two elsewhere. */
const MODULE =
  /^((github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|golang\.org)\/[^/]+|[^/]+\.[^/]+)(\/[^/]+)?/;

const provides = (name: string, specifier: string): boolean =>
  folderHolds(name, specifier.replace(/\.v\d+(?=\/|$)/, ""));

async function filesOf(code: Codebase, folder: string): Promise<string[]> {
  const names = (await code.list(folder)).filter((name) => /(?<!_test)\.go$/.test(name));
  return names.map((name) => joined(folder, name));
}

async function publicModules(code: Codebase, path: string): Promise<PublicModule[]> {
  const manifest = await code.packageOf("go", path);
  const folder = folderOf(path);
  if (!manifest) return [];
  const inside = seenFrom(manifest.folder, folder);
  const steps = joined(manifest.name ?? "", inside).split("/");
  if (steps.includes("internal") || inside.split("/").includes("cmd")) return [];
  const outlines = await Promise.all(
    (await filesOf(code, folder)).map((file) => code.outline(file)),
  );
  if (outlines.every((outline) => outline?.isProgram)) return [];
  // A module that is a program at its top is installed, and not imported.
  const isProgram = (await code.text(joined(manifest.folder, "main.go"))) !== undefined;
  return [{ key: folder, path: folder, isPrivate: manifest.isPrivate === true || isProgram }];
}

export const go: Conventions = {
  resolve: async () => undefined,
  filesOf,
  publicModules,
  provides,
  packageFor: (specifier) => MODULE.exec(specifier)?.[0].replace(/\.v\d+$/, ""),
  // The manifests say which imports are the module's own.
  isOwn: async () => false,
  isEntryPoint: async (code, path) => (await code.packageOf("go", path))?.folder === folderOf(path),
};
