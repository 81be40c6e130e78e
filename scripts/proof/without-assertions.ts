// A commit's tests with their new assertions made harmless. They still call what they called.
import {
  around,
  childAt,
  partsOf,
  readTrees,
  type SourceTree,
  type SyntaxNode,
} from "../../src/code/source-tree";
import { addedLines, type FileDiff } from "../../src/core/changes/diff";
import type { Tree } from "../../src/core/changes/tree";

const ASSERTS =
  /^(await |return )?((self\.)?_?(assert|expect|check|verify)\w*\b|require\.|t\.(Error|Fatal|Fail|assert\.|\w*([eE]qual|[sS]ame|[oO]k|[tT]hrows?|[mM]atch))|pytest\.fail)/;
const EXPECTS_AN_ERROR = /^with [^:]*\b(raises|warns|assertRaises\w*)\(/;

const indented = (text: string): string => text.replaceAll("\n", "\n    ");

function harmless(tree: SourceTree, node: SyntaxNode): string | undefined {
  const text = tree.textOf(node);
  if (tree.language === "python") {
    const margin = " ".repeat(tree.columnAt(node.start));
    if (!ASSERTS.test(text) && !EXPECTS_AN_ERROR.test(text)) return undefined;
    // A string of several lines must keep its indentation.
    const inside = node.type === "with_statement" ? indented(text) : text;
    return `try:\n${margin}    ${inside}\n${margin}except BaseException:\n${margin}    pass`;
  }
  if (!ASSERTS.test(text)) return undefined;
  // A runner that counts its assertions gets one that always holds.
  const [, counted] = /^(?:await )?(t\.(?:assert\.)?)/.exec(text) ?? [];
  const given = tree.textOf(childAt(partsOf(node)[0], "arguments"));
  if (tree.language === "javascript" && counted)
    return `{ try { Array${given} } catch {} ${counted}ok(true) }`;
  if (tree.language === "javascript") return `try { ${text} } catch {}`;
  return text.startsWith("t.Fatal")
    ? `if false { ${text} } else { t.SkipNow() }`
    : `if false { ${text} }`;
}

/** The new text of each file in which a statement that asserts has a new line. */
export async function withoutNewAssertions(
  dist: string,
  after: Tree,
  tests: FileDiff[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const tree of await readTrees(dist, await after.read(tests.map(({ path }) => path)))) {
    const added = tests.filter(({ path }) => path === tree.path).flatMap(addedLines);
    const isNew = ({ start, end }: SyntaxNode): boolean =>
      added.some(({ line }) => tree.lineAt(start) <= line && line <= tree.lineAt(end));
    const asserting = tree
      .ofType(/^(expression|assert|with|return)_statement$/)
      .filter((node) => harmless(tree, node));
    const testOf = (node: SyntaxNode): SyntaxNode | undefined =>
      around(node, ({ type }) => /^(decorated_definition|function_declaration)$/.test(type));
    const withNewOnes = new Set(asserting.filter(isNew).map(testOf));
    // A new row of a table is a new use of the assertions that loop over it.
    const hasOnlyNewRows = (test?: SyntaxNode): boolean =>
      test !== undefined && isNew(test) && !withNewOnes.has(test);
    const edits = new Map<SyntaxNode, string>();
    for (const node of asserting.filter((one) => isNew(one) || hasOnlyNewRows(testOf(one))))
      if (!around(node, (one) => edits.has(one))) edits.set(node, harmless(tree, node) ?? "");
    let { text } = tree;
    for (const [{ start, end }, edit] of [...edits].toReversed())
      text = text.slice(0, start) + edit + text.slice(end);
    if (edits.size > 0) texts.set(tree.path, `${text}\n`);
  }
  return texts;
}
