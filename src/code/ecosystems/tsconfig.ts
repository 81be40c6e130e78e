// The path aliases and folders that a tsconfig.json or jsconfig.json sets. The libraries for this
// read the disk synchronously, where these files come from a git tree in another process.
import { parse } from "jsonc-parser/lib/esm/main.js";
import { folderOf, foldersAbove } from "../../core/paths";
import type { Codebase } from "../codebase";
import { joined } from "../places";
import { optionalText, tableAt, texts } from "../tables";

type Alias = [pattern: string, targets: string[]];

/** Each path is from the top of the repository. */
type Layout = { baseUrl?: string; rootDir?: string; outDir?: string; aliases?: Alias[] };

const NAMES = ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"];

async function layoutIn(code: Codebase, path: string, seen: string[] = []): Promise<Layout> {
  const text = seen.includes(path) ? undefined : await code.text(path);
  if (text === undefined) return {};
  const json = tableAt(parse(text, [], { allowTrailingComma: true }));
  const folder = folderOf(path);
  const references = [json.references].flat().map((one) => tableAt(one).path);
  const others = texts
    .parse([references, json.extends].flat())
    .filter((one) => one.startsWith("."));
  const layouts = await Promise.all(
    others
      .map((other) => joined(folder, other.endsWith(".json") ? other : `${other}.json`))
      .map((other) => layoutIn(code, other, [...seen, path])),
  );

  const layout: Layout = Object.assign({}, ...layouts);
  const options = tableAt(json, "compilerOptions");
  for (const key of ["baseUrl", "rootDir", "outDir"] as const) {
    const value = optionalText.parse(options[key]);
    if (value !== undefined) layout[key] = joined(folder, value);
  }
  if (options.paths) {
    const from = (target: string): string => joined(layout.baseUrl ?? folder, target);
    layout.aliases = Object.entries(tableAt(options, "paths")).map(([alias, targets]) => [
      alias,
      texts.parse(targets).map(from),
    ]);
  }
  return layout;
}

/** Nearest first. */
export function layoutsAbove(code: Codebase, path: string): Promise<Layout[]> {
  const files = foldersAbove(path).flatMap((folder) => NAMES.map((name) => joined(folder, name)));
  return Promise.all(files.map((file) => code.once(`layout ${file}`, () => layoutIn(code, file))));
}

export async function aliasesAbove(code: Codebase, path: string): Promise<Alias[]> {
  return (await layoutsAbove(code, path)).flatMap(({ aliases }) => aliases ?? []);
}

/** What the one `*` of a pattern stands for in `text`. A pattern without one matches itself. */
export function starIn(pattern: string, text: string): string | undefined {
  const [start = "", end] = pattern.split("*");
  if (end === undefined) return pattern === text ? "" : undefined;
  const fits =
    text.length >= start.length + end.length && text.startsWith(start) && text.endsWith(end);
  return fits ? text.slice(start.length, text.length - end.length) : undefined;
}
