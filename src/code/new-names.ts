// The names that a change's code brings in and its tests use. Whoever builds it again must choose the same.
import type { Tree } from "../core/changes/tree";
import { nameOf } from "../core/paths";
import { around, childAt, readTrees, type SourceTree, type SyntaxNode } from "./source-tree";

type Job = { before: Tree; after: Tree; dist: string; code: string[]; tests: string };

/** One that is not `isDeclared` may be the language's own, or a library's. */
export type NewName = { name: string; text: string; isDeclared: boolean };

const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));

/** With its parameters, if it is a function's. Undefined for a local variable, and for a mere use. */
function declaration(tree: SourceTree, node: SyntaxNode): string | undefined {
  const { parent } = node;
  const declares = /((?<!parameter_)declaration|declarator|definition|_item|_spec)$/.test(
    parent?.type ?? "",
  );
  const isLocal = around(parent, ({ type }) => /^(statement_)?block$/.test(type))?.parent;
  if (node.field !== "name" || !declares || (isLocal && isLocal.type !== "class_definition"))
    return undefined;
  const parameters =
    childAt(parent, "parameters") ?? childAt(childAt(parent, "value"), "parameters");
  return tree.textOf(node) + tree.textOf(parameters).replaceAll(/\s+/g, " ");
}

/** `code` are the paths of its changed code, and `tests` the new lines of its tests. */
export async function newNames({ before, after, dist, code, tests }: Job): Promise<NewName[]> {
  const [old, used] = [await before.read(code), wordsIn(tests)];
  const had = wordsIn([...old.values()].join("\n"));
  const declared = (trees: SourceTree[]): string[] =>
    trees.flatMap((tree) =>
      tree.ofType(/identifier$/).flatMap((node) => declaration(tree, node) ?? []),
    );
  const unchanged = new Set(declared(await readTrees(dist, old)));
  const found = new Map<string, NewName>();
  for (const tree of await readTrees(dist, await after.read(code))) {
    const [stem = ""] = nameOf(tree.path).split(".");
    if (!old.has(tree.path) && tests.includes(stem))
      found.set(tree.path, { name: stem, text: `The file \`${tree.path}\``, isDeclared: true });
    for (const node of tree.ofType(/identifier(_pattern)?$/)) {
      const name = tree.textOf(node);
      const whole = used.has(name) ? declaration(tree, node) : undefined;
      if (whole !== undefined && !unchanged.has(whole))
        found.set(name, { name, text: `\`${whole}\` in \`${tree.path}\``, isDeclared: true });
      else if (used.has(name) && !had.has(name) && !found.has(name))
        found.set(name, { name, text: `\`${name}\``, isDeclared: false });
    }
  }
  return [...found.values()];
}
