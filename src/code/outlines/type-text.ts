// Normalises a type's text, so that two spellings of one type are equal.
import { ANY, type Type } from "../outline";

/** Splits at each `sign` that is outside all brackets. */
export function splitOutside(text: string, sign: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of text.match(/"[^"]*"|[=-]>|./gs) ?? []) {
    if ("([{<".includes(token)) depth++;
    if (")]}>".includes(token)) depth--;
    if (token === sign && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.filter(Boolean);
}

/** `aliases` replaces whole words. */
export function typeOf(text: string, aliases: Map<string, string>): Type {
  const plain = text
    .replaceAll(/("[^"\n]*")|\/\*.*?\*\/|\/\/[^\n]*/gs, "$1")
    .replaceAll(/"[^"]*"|\b[a-z_]\w*(\.|::)(?=[a-z_])/gi, (found) =>
      found[0] === '"' ? found : "",
    )
    .replaceAll(/"[^"]*"|[\w$]+/g, (word) => aliases.get(word) ?? word)
    .replaceAll(/\s+/g, " ")
    .replaceAll(/ (?!\w)|(?<!\w) /g, "")
    .replaceAll(/[,;](?=[)\]}>])/g, "");
  return [...new Set(splitOutside(plain, "|"))].sort();
}

export function asAny(names: string[]): Map<string, string> {
  return new Map(names.map((name) => [name, ANY]));
}
