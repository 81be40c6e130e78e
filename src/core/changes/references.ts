// Whether some code refers to a file, going by its text alone.
import { nameOf } from "../paths";
import { literalPattern } from "../text";
import { anyOf, folderOf } from "./build-output";

export const CODE = new RegExp(
  `\\.${anyOf(`[cm]?[jt]sx? py[ix]? go rs rb php java kts? scala swift cs c cc cpp h hpp m exs? erl
    hs ml clj coffee dart lua pl r jl zig sh bash ps1 sql proto graphql vue svelte astro css s[ac]ss
    less tf y l`)}$`,
  "i",
);

const READS = /read|load|parse|import|require|\bfrom\b/i;
const WRITES =
  /write|save|dump|export(?!s?\b)|touch|unlink|\brm|remove|\s>>?[\s"'$]*$|\b(out|output|dest)\w*[\s"':=]*$/i;
const VERB = new RegExp(`${READS.source}|${WRITES.source}`, "gi");
const WRITE_MODE = /,\s*(mode\s*=\s*)?["'][wa][b+]?["']/;
const ASSIGNED_NAME = /(\w+)\s*(?::\s*\w+\s*|:)?=(?![=>])/;

export const stemOf = (path: string): string => path.replace(/(\.d)?\.\w+$/, "");

/** As a whole word, and not as a key of JSON. */
export function mentions(text: string, pattern: string): boolean {
  return new RegExp(`(?<![\\w-])(?:${pattern})(?![\\w-]|"\\s*:)`).test(text);
}

/** Code is imported by its module's name, and any other file is named in full. */
export function refersTo(text: string, path: string): boolean {
  if (!CODE.test(path)) return mentions(text, literalPattern(nameOf(path)));
  const file = path.endsWith(".go") ? folderOf(path) || path : stemOf(path);
  const module = file.replace(/\/(index|__init__|mod)$/, "");
  const names = module.split("/").slice(-2).map(literalPattern);
  const [parent, name] = [names.at(-2), names.at(-1)];
  const forms = [names.join("(/|\\.|::)")];
  if (parent && path.endsWith(".py")) forms.push(`${parent} import [\\w, (]*\\b${name}`);
  // The files beside a folder import it without its parent's name.
  if (module !== file)
    forms.push(`\\.?\\./${name}(/index(\\.\\w+)?)?["']|mod ${name};|from \\.+${name}`);
  return mentions(text, forms.join("|"));
}

/** Whether a line reads or writes the file, going by the nearest verb before its name. */
function useOf(line: string, name: string): "reads" | "writes" | undefined {
  if (WRITE_MODE.test(line)) return "writes";
  // Verbs inside the path itself do not count.
  const before = line.slice(0, line.search(`(?<![\\w./-])[\\w./-]*(?<![\\w-])(?:${name})`));
  const verb = before.match(VERB)?.at(-1);
  if (verb === undefined) return undefined;
  return READS.test(verb) ? "reads" : "writes";
}

/** Whether a line writes the file, by its name or by a variable that was given its name. */
export function writesTo(text: string, path: string): boolean {
  const lines = text.split("\n");
  const name = literalPattern(nameOf(path));
  const variables = lines
    .filter((line) => mentions(line, name) && useOf(line, name) === undefined)
    .flatMap((line) => ASSIGNED_NAME.exec(line)?.[1] ?? []);
  const names = [name, ...variables].join("|");
  return lines.some((line) => mentions(line, names) && useOf(line, names) === "writes");
}
