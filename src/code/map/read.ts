import { ALL, type Outline, type Reexport } from "../outline";
import { descendants, lineOf, type Node } from "../outlines/nodes";
import { pythonSpecifier } from "../outlines/python";
import { grammarOf, outlineIn } from "../outlines/read";
import { type Grammar, parserFor } from "../syntax";
import { definitionsIn } from "./definitions";
import type { Facts } from "./facts";

const NO_FACTS: Facts = { definitions: [], imports: [], references: [] };

const NAMES = [
  "identifier",
  "type_identifier",
  "field_identifier",
  "property_identifier",
  "private_property_identifier",
  "shorthand_property_identifier",
  "shorthand_property_identifier_pattern",
  "shorthand_field_identifier",
];

function referencesIn(root: Node, definedAt: Set<number>): Facts["references"] {
  const lines = new Map<string, Set<number>>();
  for (const node of descendants(root, ...NAMES)) {
    if (definedAt.has(node.startIndex)) continue;
    const { text } = node;
    lines.set(text, (lines.get(text) ?? new Set<number>()).add(lineOf(node)));
  }
  return [...lines].map(([name, own]) => [name, [...own]]);
}

function specifierOf({ from, original }: Reexport, grammar: "python" | "rust"): string {
  if (original === ALL) return from;
  if (grammar === "python") return pythonSpecifier(from, original);
  return [from, original].filter((step) => step !== "").join("::");
}

/** An outline lists only other crates as a Rust file's imports, and one name of a Python import. */
function importsOf({ imports, reexports }: Outline, grammar: Grammar): Facts["imports"] {
  const named =
    grammar === "python" || grammar === "rust"
      ? reexports.map((one) => ({ specifier: specifierOf(one, grammar), line: one.line }))
      : [];
  const all = [...imports, ...named].toSorted((a, b) => b.line - a.line);
  const firstLines = new Map(all.map(({ specifier, line }) => [specifier, line]));
  return [...firstLines]
    .map(([specifier, line]) => ({ specifier, line }))
    .toSorted((a, b) => a.line - b.line);
}

export async function readFacts(dist: string, path: string, text: string): Promise<Facts> {
  const grammar = grammarOf(path);
  if (!grammar || text.includes("\0")) return NO_FACTS;
  const parse = await parserFor(dist, grammar);
  try {
    return parse(text, (root) => {
      const found = definitionsIn(root);
      return {
        definitions: found.map(({ definition }) => definition),
        imports: importsOf(outlineIn(grammar, root, path, parse), grammar),
        references: referencesIn(root, new Set(found.map(({ startIndex }) => startIndex))),
      };
    });
  } catch (error) {
    // Code can be nested more deeply than the stack allows.
    if (error instanceof RangeError) return NO_FACTS;
    throw error;
  }
}
