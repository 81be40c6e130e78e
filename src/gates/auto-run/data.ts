// Reads a settings file as data, by the ending of its name.
import { parse as parseJsonc, type ParseError } from "jsonc-parser/lib/esm/main.js";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const data: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error("It is not JSON.");
  return data;
}

/** Throws if the file is of no known format, or does not parse. */
export function dataIn(path: string, text: string): unknown {
  if (/\.(json[c5]?|code-workspace)$/i.test(path)) return parseJson(text);
  if (/\.ya?ml$/i.test(path)) return parseYaml(text, { merge: true, logLevel: "error" });
  if (/\.toml$/i.test(path)) return parseToml(text);
  throw new Error(`${path} is of no known format.`);
}
