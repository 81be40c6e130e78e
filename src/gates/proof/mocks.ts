// Finds a new mock that stands in for the very code that its test calls.
import { around, childAt, partsOf, type SourceTree, type SyntaxNode } from "../../code/source-tree";
import { nameOf } from "../../core/paths";
import { quoted } from "../weakened-tests/weakening";
import type { Edited } from "./expectations";
import { isFunction } from "./shapes";

const MOCKS_A_MODULE = /^((jest|vi)\.(do)?mock|(t\.)?mock\.module|jest\.unstable_mockModule)$/i;
const MOCKS_A_FUNCTION = /(^|\.)(patch(\.object)?|setattr|stub|replace|spyOn|mock\.method)$/;

/** The name that a file shares with its tests, as "cart" for cart.test.js and test_cart.py. */
export function stemOf(path: string): string {
  const name = nameOf(path).replace(/(\.(test|spec))?\.\w+$/i, "");
  return name.replace(/^test[_-]|[_-]test$|(?<=[a-z])Tests?$/, "").toLowerCase();
}

const calleeOf = (tree: SourceTree, call: SyntaxNode): string =>
  tree.textOf(childAt(call, "function"));

const lastWord = (text: string): string => /(\w+)\W*$/.exec(text)?.[1] ?? "";

/** The name of the function that this node replaces, if it replaces one. */
function mockedName(tree: SourceTree, node: SyntaxNode): string | undefined {
  if (node.type.startsWith("assignment")) {
    const [left, right] = [childAt(node, "left"), childAt(node, "right")];
    const isFake =
      right &&
      (isFunction(right) || /^((jest|vi)\.fn|(\w+\.)?(Magic)?Mock)\(/.test(tree.textOf(right)));
    return isFake && /^(member_expression|attribute)$/.test(left?.type ?? "")
      ? lastWord(tree.textOf(left))
      : undefined;
  }
  const callee = calleeOf(tree, node);
  const given = partsOf(childAt(node, "arguments"));
  if (!MOCKS_A_FUNCTION.test(callee)) return undefined;
  // A spy alone still calls the real thing.
  const isOnlySpy = callee.endsWith("spyOn")
    ? !tree.text
        .slice(node.end, node.end + 40)
        .trimStart()
        .startsWith(".mock")
    : callee.endsWith("method") && given.length < 3;
  const name = given.slice(0, 2).find(({ type }) => type === "string");
  return name && !isOnlySpy ? lastWord(tree.textOf(name)) : undefined;
}

/** `changedCode` is the text of the other files that the change edits. */
export function mocksOfSubject(tree: SourceTree, added: number[], changedCode: string): Edited[] {
  const calls = tree.ofType(/^call(_expression)?$/);
  const replacesSubject = (node: SyntaxNode): boolean => {
    if (MOCKS_A_MODULE.test(calleeOf(tree, node))) {
      const module = tree.textOf(partsOf(childAt(node, "arguments"))[0]).slice(1, -1);
      return (
        /^[.@~#]/.test(module) &&
        stemOf(`${module.replace(/\.[cm]?[jt]sx?$/, "")}.js`) === stemOf(tree.path)
      );
    }
    const name = mockedName(tree, node);
    if (!name) return false;
    const scope = around(node, (one) => isFunction(one) || one.type === "decorated_definition");
    const own = calls.filter(
      (call) =>
        lastWord(calleeOf(tree, call)) === name && (!scope || around(call, (one) => one === scope)),
    );
    const isAssertedOn = (call: SyntaxNode): boolean =>
      /^(await )?(self\.)?(assert|expect)/.test(
        tree.textOf(around(call, ({ type }) => type.endsWith("statement"))),
      );
    return (
      own.some(isAssertedOn) || (own.length > 0 && new RegExp(`\\b${name}\\b`).test(changedCode))
    );
  };
  return [...calls, ...tree.ofType(/^assignment(_expression)?$/)]
    .filter((node) => added.includes(tree.lineAt(node.start)) && replacesSubject(node))
    .map((node) => ({
      path: tree.path,
      line: tree.lineAt(node.start),
      text: `puts a mock in place of the code that it tests, with ${quoted(tree.textOf(node))}`,
      values: [],
    }));
}
