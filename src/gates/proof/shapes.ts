// What a piece of code does, as text that ignores comments, types, imports and layout.
import { createHash } from "node:crypto";
import {
  around,
  childAt,
  isComment,
  isString,
  partsOf,
  type SourceTree,
  type SyntaxNode,
} from "../../code/source-tree";
import { contentOf } from "../../code/tests/tokens";

const NEVER_RUNS =
  /^(type_annotation|type_alias_declaration|interface_declaration|ambient_declaration|\w+_signature|accessibility_modifier|implements_clause|type|type_parameters|(future_)?import_(from_)?statement|(import|use|package)_declaration|package_clause|visibility_modifier)$/;
const FOR_TOOLS =
  /^(#!?\[(allow|expect|warn|deny|forbid|doc|inline|cold|must_use|deprecated|cfg_attr\(docsrs)|@(Override|Deprecated|SuppressWarnings)\b)/;
const ONLY_WRAPS = /^(parenthesized|as|satisfies|non_null)_expression$/;
const MAX_SHAPE_CHARACTERS = 64;

export const isFunction = ({ type, isNamed }: SyntaxNode): boolean =>
  isNamed &&
  /^((generator_)?function_(declaration|expression|definition|item)|method_(definition|declaration)|constructor_declaration|arrow_function|func_literal|closure_expression|lambda(_expression)?)$/.test(
    type,
  );

const SQL = /\b(SELECT|INSERT INTO|UPDATE|DELETE FROM|WHERE|(CREATE|ALTER|DROP) (TABLE|INDEX))\b/;

/** Words for people, such as an error's message. */
export function isProse(tree: SourceTree, node: SyntaxNode): boolean {
  const text = isString(node) ? tree.textOf(node) : "";
  return /\p{L}{2}\S* +\S*\p{L}{2}/u.test(text) && !SQL.test(text);
}

/** A Rust item that only tests have, or one of its attributes. */
export function isInlineTest(tree: SourceTree, node: SyntaxNode): boolean {
  if (tree.language !== "rust" || !/_item$|^use_declaration$/.test(node.type)) return false;
  const siblings = node.parent?.children ?? [];
  const isAttached = (one?: SyntaxNode): boolean =>
    one !== undefined && (one.type === "attribute_item" || isComment(one));
  let [from, to] = [siblings.indexOf(node), siblings.indexOf(node)];
  while (isAttached(siblings[from - 1])) from--;
  while (isAttached(siblings[to])) to++;
  const marksTest = /^#\[((\w+::)*(test|rstest)\b|cfg\((all\()?test\b)/;
  return siblings.slice(from, to).some((one) => marksTest.test(tree.textOf(one)));
}

function isInertPython(tree: SourceTree, node: SyntaxNode): boolean {
  const [first] = partsOf(node);
  if (node.type === "if_statement") return /^(\w+\.)?TYPE_CHECKING$/.test(tree.textOf(first));
  if (node.type !== "expression_statement" || !first) return false;
  return isString(first) || /^__\w+__$/.test(tree.textOf(childAt(first, "left")));
}

function isFieldOfModel(tree: SourceTree, node: SyntaxNode): boolean {
  const owner = around(node, (one) => one.type === "class_definition" || isFunction(one));
  return /Model|Schema|Settings/.test(tree.textOf(childAt(owner, "superclasses")));
}

/** It has no effect that a test could see. */
function isInert(tree: SourceTree, node: SyntaxNode): boolean {
  const { type, isNamed, parent } = node;
  if (!isNamed) return false;
  // An import that names nothing is there for what it does, and a model checks its fields' types.
  if (type === "import_statement" && partsOf(node)[0]?.field === "source") return false;
  if (type === "type" && isFieldOfModel(tree, node)) return false;
  if (isComment(node) || NEVER_RUNS.test(type) || isInlineTest(tree, node)) return true;
  if (/attribute_item$|annotation$/.test(type)) return FOR_TOOLS.test(tree.textOf(node));
  if (isString(node) && /^.v?\d+\.\d+\.\d+\S*$/.test(tree.textOf(node))) {
    const declaration = parent?.type === "expression_list" ? parent.parent : parent;
    return /version/i.test(tree.textOf(partsOf(declaration)[0]));
  }
  if (tree.language === "python") return isInertPython(tree, node);
  if (type === "export_statement")
    return partsOf(node).every(
      (part) => part.field === "source" || part.type === "export_clause" || isInert(tree, part),
    );
  return type === "type_arguments" && tree.language === "javascript";
}

function isLayout({ type, isNamed, parent }: SyntaxNode, next: SyntaxNode | undefined): boolean {
  if (isNamed) return false;
  if (type === ":" || type === "?") return next !== undefined && NEVER_RUNS.test(next.type);
  if (type === "{" || type === "}") return parent?.type.endsWith("block") === true;
  if (type === "var")
    return !parent?.parent?.type.startsWith("for") && parent?.type !== "for_in_statement";
  // In Python, a comma makes a tuple of one value.
  if (type === "," && /^(tuple|expression_list)$/.test(parent?.type ?? ""))
    return partsOf(parent).length > 1;
  return /^([;,()]|->|\s*|const|let|readonly)$/.test(type);
}

/** Its quotes do not count. Its white space does, and so does whatever changes how it is read. */
function stringShape(written: string): string {
  const manner = /^[a-z]*(?=["'#])|^`(?=.*(\$\{|\\))/is
    .exec(written)?.[0]
    .toLowerCase()
    .replace("u", "");
  return `${manner ?? ""}${contentOf(written.replaceAll(/\s/g, (sign) => encodeURI(sign)))}`;
}

export type ShapeOptions = {
  ignoresWording?: boolean;
  /** What stands for each name that only this side of the change has. */
  renamed?: Map<string, string>;
  /** These add nothing to the shapes of the nodes around them. */
  leftOut?: Set<SyntaxNode>;
};

/** The shape of every node. An inert one's is empty. */
export function shapesOf(tree: SourceTree, options: ShapeOptions): Map<SyntaxNode, string> {
  const shapes = new Map<SyntaxNode, string>();
  const shapeOf = (node: SyntaxNode): string => {
    if (isInert(tree, node)) return "";
    if (options.ignoresWording && isProse(tree, node)) return "words";
    if (isString(node)) return stringShape(tree.textOf(node));
    if (node.children.length === 0)
      return options.renamed?.get(tree.textOf(node)) ?? tree.textOf(node);
    const kept = ONLY_WRAPS.test(node.type) ? partsOf(node).slice(0, 1) : node.children;
    const parts = kept
      .filter((child, at) => !isLayout(child, kept[at + 1]) && !options.leftOut?.has(child))
      .flatMap((child) => shapes.get(child) || []);
    return parts.length === 1 ? parts.join("") : `(${parts.join(" ")})`;
  };
  for (const node of tree.nodes.toReversed()) {
    const shape = shapeOf(node);
    const isLong = shape.length > MAX_SHAPE_CHARACTERS;
    shapes.set(node, isLong ? createHash("sha1").update(shape).digest("base64") : shape);
  }
  return shapes;
}
