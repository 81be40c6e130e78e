// A commit's tests with their new assertions taken out. They still call what they called.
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
/** A runner would miss the assertions that these count. */
const COUNTS_ASSERTIONS = /^\s*(t\.plan|expect\.assertions)\(.*$/gm;

/** Those of the first call in a chain, as in `expect(sum()).toBe(3)`. */
function argumentsOf(tree: SourceTree, node: SyntaxNode): string {
  const lists = tree.ofType(/^argument(s|_list)$/).filter((one) => one.start > node.start);
  return tree.textOf(lists.toSorted((a, b) => a.start - b.start)[0]).slice(1, -1);
}

function inPython(tree: SourceTree, node: SyntaxNode): string {
  const margin = " ".repeat(tree.columnAt(node.start));
  const body = tree.textOf(childAt(node, "body"));
  const value = node.type === "assert_statement" && tree.textOf(partsOf(node)[0]);
  const inside = body || `(${value || `print(${argumentsOf(tree, node)})`})`;
  return `try:\n${margin}    ${inside}\n${margin}except BaseException:\n${margin}    pass`;
}

function harmless(tree: SourceTree, node: SyntaxNode): string | undefined {
  const text = tree.textOf(node);
  if (!ASSERTS.test(text) && !EXPECTS_AN_ERROR.test(text)) return undefined;
  if (tree.language === "python") return inPython(tree, node);
  const given = argumentsOf(tree, node);
  if (tree.language === "javascript") return `try { Array(${given}) } catch {}`;
  return `_ = []interface{}{${given}}${text.startsWith("t.Fatal") ? "; t.SkipNow()" : ""}`;
}

type Edit = { start: number; end: number; text: string };

/** For each `.expect()` in a chain of supertest's. One that takes a callback also sends the request. */
function withoutChained(tree: SourceTree): Edit[] {
  return tree.ofType(/^call_expression$/).flatMap((call) => {
    const member = childAt(call, "function");
    const start = childAt(member, "object")?.end;
    if (start === undefined || tree.textOf(childAt(member, "property")) !== "expect") return [];
    const last = partsOf(childAt(call, "arguments")).slice(1).at(-1);
    return last && /^(done|cb|function\b|\(err)/.test(tree.textOf(last))
      ? { start, end: last.start, text: ".end(" }
      : { start, end: call.end, text: "" };
  });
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
    const isNew = ({ start, end }: Omit<Edit, "text">): boolean =>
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
    const edits = asserting
      .filter((node) => isNew(node) || hasOnlyNewRows(testOf(node)))
      .map((node): Edit => ({ ...node, text: harmless(tree, node) ?? "" }))
      .concat(withoutChained(tree).filter(isNew))
      .toSorted((a, b) => b.start - a.start);
    const isInner = (edit: Edit): boolean =>
      edits.some(({ start, end }) => start < edit.start && edit.end <= end);
    let { text } = tree;
    for (const edit of edits.filter((one) => !isInner(one)))
      text = text.slice(0, edit.start) + edit.text + text.slice(edit.end);
    if (edits.length > 0) texts.set(tree.path, `${text.replaceAll(COUNTS_ASSERTIONS, "")}\n`);
  }
  return texts;
}
