// Whether a change does anything to the code that runs.
import { around, childAt, type SourceTree, type SyntaxNode } from "../../code/source-tree";
import { minus } from "../../code/tests/pairing";
import { swapsAnImport } from "./imports";
import { isFunction, type ShapeOptions, shapesOf } from "./shapes";

export type Sides = { before: SourceTree[]; after: SourceTree[] };

/** `none` may still move whole functions, and rename what they declare. */
export type Effect = "none" | "removal" | "wording" | "code";

const isName = ({ type }: SyntaxNode): boolean => /^(type_)?identifier$/.test(type);

function isDeclared({ field, parent }: SyntaxNode): boolean {
  const type = parent?.type ?? "";
  if (/^(keyword_argument|method_invocation|scoped_\w+|jsx_\w+|enum_\w+)$/.test(type)) return false;
  const [place, owner] =
    type === "expression_list" ? [parent?.field, parent?.parent?.type] : [field, type];
  const isSet = place === "left" && /assignment|declaration|^for|^range/.test(owner ?? "");
  return place === "name" || place === "pattern" || isSet || /parameters?$/.test(type);
}

/** A framework may call it by its name or through its decorator, so that no use of it is to be seen. */
function mayBeCalledUnseen(declaration: SyntaxNode | undefined): boolean {
  const isType = ({ type }: SyntaxNode): boolean => /^(class|impl|decorated)(_|$)/.test(type);
  return (
    declaration !== undefined &&
    isFunctionOrDecorated(declaration) &&
    around(declaration, isType) !== undefined
  );
}

const isFunctionOrDecorated = (node: SyntaxNode): boolean =>
  isFunction(node) || node.type === "decorated_definition";

/** Numbers the names that are declared only on this side, so that a renamed one has one number on both. */
function renamedIn(own: SourceTree[], other: SourceTree[]): Map<string, string> {
  const namesIn = (trees: SourceTree[], isWanted: (node: SyntaxNode) => boolean): Set<string> =>
    new Set(trees.flatMap((tree) => tree.nodes.filter(isWanted).map((node) => tree.textOf(node))));
  const kept = namesIn(other, isName);
  const declared = namesIn(
    own,
    (node) => isName(node) && isDeclared(node) && !mayBeCalledUnseen(node.parent),
  );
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
): { functions: string[]; methods: number; rest: string } {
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
      methods: declarations.filter(isLive).filter(mayBeCalledUnseen).length,
      rest: (tree.nodes[0] && shapes.get(tree.nodes[0])) ?? "",
    };
  });
  const rest = parts.map((part) => part.rest).filter((shape) => !/^(\(\))?\s*$/.test(shape));
  const methods = parts.reduce((sum, part) => sum + part.methods, 0);
  return {
    functions: parts.flatMap(({ functions }) => functions),
    methods,
    rest: rest.toSorted().join(),
  };
}

function difference({ before, after }: Sides, ignoresWording: boolean): Effect {
  const compare = (renames: boolean): Effect => {
    const read = (own: SourceTree[], other: SourceTree[]): ReturnType<typeof contentsOf> =>
      contentsOf(own, { ignoresWording, renamed: renames ? renamedIn(own, other) : undefined });
    const [old, now] = [read(before, after), read(after, before)];
    if (old.rest !== now.rest || minus(now.functions, old.functions, String).length > 0)
      return "code";
    if (old.methods > now.methods) return "code";
    return old.functions.length === now.functions.length ? "none" : "removal";
  };
  const plain = compare(false);
  return plain === "code" && compare(true) === "none" ? "none" : plain;
}

export function effectOf(sides: Sides): Effect {
  const pathsOf = (trees: SourceTree[]): string => trees.map(({ path }) => path).join();
  // Where files come and go, imports follow what has moved.
  if (pathsOf(sides.before) === pathsOf(sides.after) && swapsAnImport(sides.before, sides.after))
    return "code";
  const exact = difference(sides, false);
  return exact === "code" && difference(sides, true) !== "code" ? "wording" : exact;
}
