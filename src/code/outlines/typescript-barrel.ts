// Reads a file of plain re-exports without the parser. A large package has a thousand of them.
import { ALL, type Outline, outlineOf, type Reexport } from "../outline";

const STATEMENT =
  /(\s*)export (?:type )?(\*|\{[\w$\s,]*\}) from (["'])([\w./@~-]+)\3;? *(?:\n|$)/gy;
/** Comments at the top, such as a licence. One with a tag could hide an export or name a file. */
const HEADER = /^(?:\s*(?:\/\/[^\r\n\u2028\u2029@<]*\n|\/\*(?:[^*@<]|\*(?!\/))*\*\/))*/;
const SPECIFIER = /^(?!(?:type|typeof|as)\b)([A-Za-z_$][\w$]*)(?: as ([A-Za-z$][\w$]*))?$/;

const MAX_HEADER_LENGTH = 5000;

const linesIn = (text: string): number => text.split("\n").length - 1;

function namesIn(clause: string): Pick<Reexport, "name" | "original">[] | undefined {
  if (clause === ALL) return [{ name: ALL, original: ALL }];
  const parts = clause.replace(/,?\s*\}$/, "").slice(1);
  const names = [];
  for (const part of parts.split(",")) {
    const [, original, alias] = SPECIFIER.exec(part.trim()) ?? [];
    if (original === undefined) return undefined;
    names.push({ name: alias ?? original, original });
  }
  return names;
}

/** What the parser would give. Undefined if the file holds anything else but a header. */
export function barrelOutline(whole: string): Outline | undefined {
  const [header = ""] = HEADER.exec(whole.slice(0, MAX_HEADER_LENGTH)) ?? [];
  const text = whole.slice(header.length);
  const outline = outlineOf({ onlyReexports: true });
  let [line, end] = [1 + linesIn(header), 0];
  for (const [statement, gap = "", clause = "", , from = ""] of text.matchAll(STATEMENT)) {
    const names = namesIn(clause);
    if (!names) return undefined;
    const place = { line: line + linesIn(gap) };
    outline.imports.push({ specifier: from, ...place });
    for (const { name, original } of names)
      outline.reexports.push({ name, ...place, isHidden: name.startsWith("_"), from, original });
    line += linesIn(statement);
    end += statement.length;
  }
  return end > 0 && text.slice(end).trim() === "" ? outline : undefined;
}
