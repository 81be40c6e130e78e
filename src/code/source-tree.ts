// A file's whole syntax tree as plain objects, which outlive the parser's memory.
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { plainText } from "./plain-text";
import { type Grammar, parserFor } from "./syntax";

export type SyntaxNode = {
  type: string;
  /** What it is to its parent, such as "condition". */
  field: string | null;
  /** False for a keyword or a sign. */
  isNamed: boolean;
  start: number;
  end: number;
  parent: SyntaxNode | undefined;
  children: SyntaxNode[];
};

export type LanguageName = "javascript" | "python" | "go" | "rust" | "java";

const KINDS: [files: RegExp, language: LanguageName, grammar: Grammar][] = [
  [/\.[cm]?ts$/i, "javascript", "typescript"],
  [/\.([cm]?js|[jt]sx)$/i, "javascript", "tsx"],
  [/\.py$/i, "python", "python"],
  [/\.go$/, "go", "go"],
  [/\.rs$/, "rust", "rust"],
  [/\.java$/, "java", "java"],
];

const kindOf = (path: string): (typeof KINDS)[number] | undefined =>
  KINDS.find(([files]) => files.test(path));

export const languageNameOf = (path: string): LanguageName | undefined => kindOf(path)?.[1];

export const isComment = ({ type }: SyntaxNode): boolean =>
  /comment$|^line_continuation$|^hash_bang_line$/.test(type);

export const isString = ({ type, isNamed }: SyntaxNode): boolean =>
  isNamed && /^(template_)?string$|(string|rune|char|character)_literal$/.test(type);

export const childAt = (node: SyntaxNode | undefined, field: string): SyntaxNode | undefined =>
  node?.children.find((child) => child.field === field);

/** Its children without keywords, signs and comments. */
export const partsOf = (node: SyntaxNode | undefined): SyntaxNode[] =>
  node?.children.filter((child) => child.isNamed && !isComment(child)) ?? [];

/** The nearest of the node and those around it that `isWanted`. */
export function around(
  node: SyntaxNode | undefined,
  isWanted: (node: SyntaxNode) => boolean,
): SyntaxNode | undefined {
  let at = node;
  while (at && !isWanted(at)) at = at.parent;
  return at;
}

/** How many of the rising `offsets` are below `offset`. */
export function countBelow(offsets: number[], offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((offsets[middle] ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class SourceTree {
  readonly #lineEnds: number[];

  constructor(
    readonly path: string,
    readonly language: LanguageName,
    readonly text: string,
    /** Each comes before its children. The first is the whole file. */
    readonly nodes: SyntaxNode[],
  ) {
    this.#lineEnds = [...text.matchAll(/\n/g)].map(({ index }) => index);
  }

  textOf(node: Pick<SyntaxNode, "start" | "end"> | undefined): string {
    return node ? this.text.slice(node.start, node.end) : "";
  }

  lineAt(offset: number): number {
    return countBelow(this.#lineEnds, offset) + 1;
  }

  columnAt(offset: number): number {
    return offset - (this.#lineEnds[this.lineAt(offset) - 2] ?? -1) - 1;
  }

  ofType(types: RegExp): SyntaxNode[] {
    return this.nodes.filter(({ type, isNamed }) => isNamed && types.test(type));
  }
}

function nodesUnder(root: TreeSitter.Node): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const cursor = root.walk();
  try {
    for (let parent: SyntaxNode | undefined; ;) {
      const { nodeType: type, currentFieldName: field, nodeIsNamed: isNamed } = cursor;
      const { startIndex: start, endIndex: end } = cursor;
      const node: SyntaxNode = { type, field, isNamed, start, end, parent, children: [] };
      nodes.push(node);
      parent?.children.push(node);
      if (cursor.gotoFirstChild()) parent = node;
      else {
        while (!cursor.gotoNextSibling()) {
          if (!cursor.gotoParent()) return nodes;
          parent = parent?.parent;
        }
      }
    }
  } finally {
    cursor.delete();
  }
}

/** The trees of those files whose language has a grammar. */
export async function readTrees(dist: string, texts: Map<string, string>): Promise<SourceTree[]> {
  const trees: SourceTree[] = [];
  for (const [path, saved] of texts) {
    const [, language, grammar] = kindOf(path) ?? [];
    if (!language || !grammar) continue;
    const [text, parse] = [plainText(saved), await parserFor(dist, grammar)];
    trees.push(new SourceTree(path, language, text, parse(text, nodesUnder)));
  }
  return trees;
}
