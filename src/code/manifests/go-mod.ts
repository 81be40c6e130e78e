import { folderHolds } from "../../core/paths";
import type { Declared, Dependency } from "./manifest";

/** A new major version has a path of its own, but is the same package. */
export const withoutMajor = (path: string): string => path.replace(/[/.]v\d+$/, "");

/** The lines of one directive, whether each stands alone or in a block. */
function linesOf(text: string, directive: string): string[] {
  const pattern = new RegExp(
    `^\\s*${directive}\\b\\s*(?:\\(\\s*\\)|\\(([^]*?)^\\s*\\)|(.*))`,
    "gm",
  );
  return [...text.matchAll(pattern)]
    .flatMap(([, block, line]) => (block ?? line ?? "").split("\n"))
    .map((line) => line.replaceAll('"', "").trim())
    .filter((line) => line !== "" && !line.startsWith("//"));
}

export function readGoMod(text: string): Declared {
  const name = linesOf(text, "module")[0]?.split(/\s/)[0];
  const replacements = new Map(
    linesOf(text, "replace").map((line) => [line.split(/\s|=>/)[0], line.split("=>")[1]?.trim()]),
  );
  // Go marks the module of a tool as indirect, though the project asked for it.
  const tools = linesOf(text, "tool");
  const dependencies = linesOf(text, "require").map((line): Dependency => {
    const [path = "", version = ""] = line.split(/\s+/);
    const replacement = replacements.get(path);
    return {
      name: withoutMajor(path),
      version: replacement ?? version,
      folder: replacement?.startsWith(".") ? replacement.split(/\s/)[0] : undefined,
      isIndirect: /\/\/\s*indirect/.test(line) && !tools.some((tool) => folderHolds(path, tool)),
    };
  });
  if (name === undefined) return { dependencies, isUnreadable: true };
  // Without a host in its path, a module cannot be fetched.
  const isPrivate = !/^[^/]+\./.test(name);
  return { name: withoutMajor(name), modulePath: name, isPrivate, dependencies };
}
