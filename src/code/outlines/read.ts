import { type Outline, outlineOf } from "../outline";
import { sourceEcosystem } from "../places";
import { type Grammar, type Parse, parserFor } from "../syntax";
import { goOutline } from "./go";
import type { Node } from "./nodes";
import { pythonOutline } from "./python";
import { rustOutline } from "./rust";
import { schemaOutline } from "./schemas";
import { typescriptOutline } from "./typescript";
import { barrelOutline } from "./typescript-barrel";

/** A longer file is generated, and would take seconds. */
const MAX_CHARACTERS = 1_000_000;

export function grammarOf(path: string): Grammar | undefined {
  const ecosystem = sourceEcosystem(path);
  if (ecosystem !== "node") return ecosystem;
  // The TSX grammar reads JavaScript too. It is only `<T>value` that needs the other.
  return /\.[cm]?ts$/i.test(path) ? "typescript" : "tsx";
}

export function outlineIn(grammar: Grammar, root: Node, path: string, parse: Parse): Outline {
  if (grammar === "python") return pythonOutline(root, path);
  if (grammar === "rust") return rustOutline(root, parse);
  return grammar === "go" ? goOutline(root) : typescriptOutline(root);
}

function unreadIn(root: Node): string | undefined {
  if (!root.hasError) return undefined;
  const statements = root.isError ? [root] : root.children;
  return statements.flatMap((statement) => (statement?.hasError ? statement.text : [])).join("\n");
}

/** `path` is a source file or a schema. */
export async function readOutline(dist: string, path: string, saved: string): Promise<Outline> {
  if (saved.length > MAX_CHARACTERS) return outlineOf({ unread: saved });
  // UTF-16, read as UTF-8, has a NUL beside each letter.
  if (saved.includes("\0")) return outlineOf({ unread: saved.replaceAll("\0", "") });
  const text = saved.replaceAll(/\r\n?/g, "\n");
  const grammar = grammarOf(path);
  if (!grammar) return schemaOutline(text, path);
  const barrel = sourceEcosystem(path) === "node" && barrelOutline(text);
  if (barrel) return barrel;
  const parse = await parserFor(dist, grammar);
  // The grammar does not know `export type *`.
  const known = text.replaceAll(/^export type \*/gm, "export *");
  try {
    return parse(known, (root) => ({
      ...outlineIn(grammar, root, path, parse),
      unread: unreadIn(root),
    }));
  } catch (error) {
    // Code can be nested more deeply than the stack allows.
    if (error instanceof RangeError) return outlineOf({ unread: text });
    throw error;
  }
}
