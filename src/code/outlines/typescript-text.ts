// What the text of a TypeScript or JavaScript file rules out, before any parser has seen it.

const DECLARES = String.raw`\s+(?:(?:default|declare|abstract|async)\s+)*(?:function|class|interface|enum|namespace|const|let|var|type(?=\s+\w))\b`;
const OTHER_EXPORT = new RegExp(
  String.raw`export(?!${DECLARES})s?\b|\brequire\b|\bimport\s*[(/]|\0`,
);
const IMPORT_CLAUSE = /\bimport\b(?!\s*["'.])([^]*?)\bfrom\s*["'/]/g;
/** A name that is exported, or that may be all of a variable's value. A comment could hide one. */
const BOUND = new RegExp(
  String.raw`export${DECLARES}[\s*]*([\w$]+)|=\s*(?:([\w$]+)(?![\w$.(])|\/[/*])`,
  "g",
);

/** False only if every export of the file is declared in it. */
export function mayReexport(text: string): boolean {
  if (OTHER_EXPORT.test(text)) return true;
  const clauses = [...text.matchAll(IMPORT_CLAUSE)].map(([, clause]) => clause).join(" ");
  if (clauses === "") return false;
  if (/[^\s -~]/.test(clauses)) return true;
  const imported = new Set(clauses.match(/[\w$]+/g));
  return [...text.matchAll(BOUND)].some(([, exported, value]) => {
    const name = exported ?? value;
    return name === undefined || imported.has(name);
  });
}

/** A test that is false only for a text that holds none of `names`. */
export function mentionsAny(names: string[]): (text: string) => boolean {
  const words = new Set(names.map((name) => name.match(/[\w$]+/g)?.at(-1) ?? ""));
  if (words.size === 0) return () => false;
  if (words.has("")) return () => true;
  const choices = [...words].join("|").replaceAll("$", "\\$");
  const pattern = new RegExp(String.raw`(?:${choices})(?![\w$])`);
  return (text) => pattern.test(text);
}
