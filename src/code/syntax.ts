// Syntax trees. They live in WebAssembly memory, so each is freed as soon as it has been read.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";

export type Grammar = "typescript" | "tsx" | "python" | "go" | "rust" | "java";

/** No node may outlive `read`. */
export type Parse = <T>(text: string, read: (root: TreeSitter.Node) => T) => T;

let started: Promise<void> | undefined;
const loaded = new Map<Grammar, Promise<Parse>>();

async function load(dist: string, grammar: Grammar): Promise<Parse> {
  // The library shadows `require` in a way that does not survive bundling.
  const library = join(dist, "grammars", "tree-sitter.js");
  const { Language, Parser } = createRequire(library)(library) as typeof TreeSitter;
  await (started ??= Parser.init());
  const bytes = await readFile(join(dist, "grammars", `tree-sitter-${grammar}.wasm`));
  const parser = new Parser().setLanguage(await Language.load(bytes));
  return (text, read) => {
    const tree = parser.parse(`${text}\n`);
    if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

export function parserFor(dist: string, grammar: Grammar): Promise<Parse> {
  const parser = loaded.get(grammar) ?? load(dist, grammar);
  loaded.set(grammar, parser);
  return parser;
}
