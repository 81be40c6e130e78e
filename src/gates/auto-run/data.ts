// Reads a settings file as data, by the ending of its name.
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

/** Each matches a string first, so that nothing inside one is taken out. */
const COMMENT = /("(?:[^"\\\n]|\\.)*"?)|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
const LAST_COMMA = /("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[\]}])/g;

/** Editors and Bun take comments and a last comma. */
function parseJson(text: string): unknown {
  return JSON.parse(text.replaceAll(COMMENT, "$1").replaceAll(LAST_COMMA, "$1"));
}

/** Throws if the file is of no known format, or does not parse. */
export function dataIn(path: string, text: string): unknown {
  if (/\.(json[c5]?|code-workspace)$/i.test(path)) return parseJson(text);
  if (/\.ya?ml$/i.test(path)) return parseYaml(text, { merge: true, logLevel: "error" });
  if (/\.toml$/i.test(path)) return parseToml(text);
  throw new Error(`${path} is of no known format.`);
}
