// Finds an import that keeps its name and now stands for something else.
import { childAt, type SourceTree, type SyntaxNode } from "../../code/source-tree";

/** Each name that a JavaScript or Python file imports, with where it comes from. */
function bindingsIn(tree: SourceTree): Map<string, string> {
  const bindings = new Map<string, string>();
  const isBound = ({ type, field, parent }: SyntaxNode): boolean =>
    /^(import_specifier|namespace_import|aliased_import)$/.test(type) ||
    (type === "identifier" && parent?.type === "import_clause") ||
    (type === "dotted_name" && field === "name" && parent?.type !== "aliased_import");
  for (const statement of tree.ofType(/^import_(from_)?statement$/)) {
    const source = tree.textOf(childAt(statement, "source") ?? childAt(statement, "module_name"));
    const inside = tree.nodes.filter(
      ({ start, end }) => statement.start <= start && end <= statement.end,
    );
    for (const node of /^(import type|from (typing|collections))/.test(tree.textOf(statement))
      ? []
      : inside.filter(isBound)) {
      const words = tree.textOf(node).split(/\s+/);
      // Neither the style of quotes nor a file's ending changes what is meant.
      bindings.set(
        words.at(-1) ?? "",
        `${source.replaceAll(/^.node:|\.[cm]?[jt]s.$|["']/g, "")} ${words[0]}`,
      );
    }
  }
  return bindings;
}

export function swapsAnImport(before: SourceTree[], after: SourceTree[]): boolean {
  return after.some((now) => {
    const old = before.find(({ path }) => path === now.path);
    const had = old ? bindingsIn(old) : new Map<string, string>();
    return [...bindingsIn(now)].some(([name, source]) => (had.get(name) ?? source) !== source);
  });
}
