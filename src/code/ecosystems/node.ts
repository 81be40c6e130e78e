import { isBuiltin } from "node:module";
import { folderOf } from "../../core/paths";
import type { Codebase } from "../codebase";
import { joined } from "../places";
import type { Conventions } from "./conventions";
import { guessesFor, isEntryPoint, publicModules } from "./node-entries";
import { aliasesAbove, layoutsAbove, starIn } from "./tsconfig";

const PACKAGE = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/i;

/** What the program that runs the code supplies. */
const FROM_HOST = new Set(["vscode", "bun", "k6", "meteor"]);

async function aliasTargets(code: Codebase, path: string, specifier: string): Promise<string[]> {
  const aliases = await aliasesAbove(code, path);
  return aliases.flatMap(([alias, targets]) => {
    const star = starIn(alias, specifier);
    return star === undefined ? [] : targets.map((target) => target.replace("*", () => star));
  });
}

async function resolve(
  code: Codebase,
  path: string,
  specifier: string,
): Promise<string | undefined> {
  if (specifier.startsWith("."))
    return code.firstFile(guessesFor(joined(folderOf(path), specifier)));
  const bases = (await layoutsAbove(code, path)).flatMap(({ baseUrl }) => baseUrl ?? []);
  const targets = [
    ...(await aliasTargets(code, path, specifier)),
    ...bases.map((base) => joined(base, specifier)),
  ];
  return code.firstFile(targets.flatMap(guessesFor));
}

function packageFor(specifier: string): string | undefined {
  const name = PACKAGE.exec(specifier)?.[0];
  return name === undefined || isBuiltin(specifier) || FROM_HOST.has(name) ? undefined : name;
}

/** The package whose types `@types/...` holds. */
export function typedBy(name: string): string | undefined {
  const typed = /^@types\/(.+)/.exec(name)?.[1];
  return typed?.includes("__") ? `@${typed.replace("__", "/")}` : typed;
}

export const node: Conventions = {
  resolve,
  publicModules,
  packageFor,
  provides: (name, specifier) => [name, typedBy(name)].includes(packageFor(specifier)),
  isEntryPoint,
  async isOwn(code, path, specifier) {
    if ((await resolve(code, path, specifier)) !== undefined) return true;
    // An alias may lead to a file that is generated, or is no module.
    const aliases = await aliasesAbove(code, path);
    if (aliases.some(([alias]) => alias !== "*" && starIn(alias, specifier) !== undefined))
      return true;
    // A bundler's config is a program. Its aliases nearly always start at one of these.
    const folder = (await code.packageOf("node", path))?.folder ?? "";
    const roots = specifier.includes("/") ? [folder, joined(folder, "src")] : [];
    const guesses = roots.flatMap((root) => guessesFor(joined(root, specifier.replace(/^@/, ""))));
    return (await code.firstFile(guesses)) !== undefined;
  },
};
