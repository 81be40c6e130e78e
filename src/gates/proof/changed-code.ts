// Whether a change does anything to the code that runs.
import { around, childAt, type SourceTree, type SyntaxNode } from "../../code/source-tree";
import { minus } from "../../code/tests/pairing";
import { isFunction, type ShapeOptions, shapesOf } from "./shapes";

export type Sides = { before: SourceTree[]; after: SourceTree[] };

/** `none` may still move whole functions, and rename what they declare. */
export type Effect = "none" | "removal" | "wording" | "code";

const isName = ({ type }: SyntaxNode): boolean => /^(type_)?identifier$/.test(type);

function isDeclared({ field, parent }: SyntaxNode): boolean {
  if (/^(keyword_argument|method_invocation|scoped_\w+|jsx_\w+|enum_\w+)$/.test(parent?.type ?? ""))
    return false;
  const place = parent?.type === "expression_list" ? parent.field : field;
  const isSet =
    place === "left" &&
    /assignment|declaration|^for|^range/.test(
      `${(place === field ? parent : parent?.parent)?.type}`,
    );
  return (
    place === "name" || place === "pattern" || isSet || /parameters?$/.test(parent?.type ?? "")
  );
}

/** Numbers the names that are declared only on this side, so that a renamed one has one number on both. */
function renamedIn(own: SourceTree[], other: SourceTree[]): Map<string, string> {
  const namesIn = (trees: SourceTree[], isWanted: (node: SyntaxNode) => boolean): Set<string> =>
    new Set(trees.flatMap((tree) => tree.nodes.filter(isWanted).map((node) => tree.textOf(node))));
  const kept = namesIn(other, isName);
  const declared = namesIn(own, (node) => isName(node) && isDeclared(node));
  return new Map(
    [...declared].filter((name) => !kept.has(name)).map((name, at) => [name, `#${at}`]),
  );
}

/** The named functions and methods, with their decorators, whose order does not matter. */
function declarationsIn(tree: SourceTree): SyntaxNode[] {
  return tree.nodes
    .filter((node) => isFunction(node) && /_(declaration|definition|item)$/.test(node.type))
    .filter(({ parent }) => parent?.type !== "object" && !around(parent, isFunction))
    .map((node) =>
      node.parent && /^(decorated_definition|export_statement)$/.test(node.parent.type)
        ? node.parent
        : node,
    );
}

function contentsOf(
  trees: SourceTree[],
  options: ShapeOptions,
): { functions: string[]; rest: string } {
  const parts = trees.map((tree) => {
    const declarations = declarationsIn(tree);
    const shapes = shapesOf(tree, { ...options, leftOut: new Set(declarations) });
    const isLive = (node: SyntaxNode): boolean => !around(node, (one) => shapes.get(one) === "");
    const ownerOf = ({ parent }: SyntaxNode): string => {
      const owner = around(parent, ({ type }) =>
        /^(class|impl)(_(declaration|definition|item))?$/.test(type),
      );
      const name = childAt(owner, "name") ?? childAt(owner, "type");
      return (name && shapes.get(name)) ?? "";
    };
    return {
      functions: declarations.filter(isLive).map((node) => `${ownerOf(node)} ${shapes.get(node)}`),
      rest: (tree.nodes[0] && shapes.get(tree.nodes[0])) ?? "",
    };
  });
  const rest = parts.map((part) => part.rest).filter((shape) => !/^(\(\))?\s*$/.test(shape));
  return { functions: parts.flatMap(({ functions }) => functions), rest: rest.toSorted().join() };
}

function difference({ before, after }: Sides, ignoresWording: boolean): Effect {
  const compare = (renames: boolean): Effect => {
    const read = (own: SourceTree[], other: SourceTree[]): ReturnType<typeof contentsOf> =>
      contentsOf(own, { ignoresWording, renamed: renames ? renamedIn(own, other) : undefined });
    const [old, now] = [read(before, after), read(after, before)];
    if (old.rest !== now.rest || minus(now.functions, old.functions, String).length > 0)
      return "code";
    return old.functions.length === now.functions.length ? "none" : "removal";
  };
  const plain = compare(false);
  return plain === "code" && compare(true) === "none" ? "none" : plain;
}

export function effectOf(sides: Sides): Effect {
  const exact = difference(sides, false);
  return exact === "code" && difference(sides, true) !== "code" ? "wording" : exact;
}
