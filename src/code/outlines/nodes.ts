import type { Node } from "@vscode/tree-sitter-wasm";

export type { Node };
export type Maybe = Node | null | undefined;

const isCode = (node: Maybe): node is Node => !!node && !node.type.endsWith("comment");

/** Without comments and punctuation. With `types`, only those. */
export function children(node: Maybe, ...types: string[]): Node[] {
  const all = node?.namedChildren.filter(isCode) ?? [];
  return types.length === 0 ? all : all.filter(({ type }) => types.includes(type));
}

export function descendants(node: Maybe, ...types: string[]): Node[] {
  return node?.descendantsOfType(types).filter(isCode) ?? [];
}

export function field(node: Maybe, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function fields(node: Maybe, name: string): Node[] {
  const all = node?.childrenForFieldName(name).filter(isCode) ?? [];
  return all.filter(({ isNamed }) => isNamed);
}

export function textOf(node: Maybe, fieldName: string): string {
  return field(node, fieldName)?.text ?? "";
}

export function hasToken(node: Node, token: string): boolean {
  return node.children.some((child) => child?.type === token);
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

export function unquoted(text: string): string {
  return text.replace(/^\w*(["'`])(.*)\1$/s, "$2");
}

export function stringOf(node: Maybe): string | undefined {
  const isPlain = node?.type.includes("string") && !/\$\{|^f/.test(node.text);
  return node && isPlain ? unquoted(node.text) : undefined;
}

/** The type parameters that `node` and the declarations round it bring into scope. */
export function typeParametersAt(node: Maybe): string[] {
  if (!node) return [];
  const own = children(field(node, "type_parameters")).flatMap((parameter) =>
    fields(parameter, "name").map(({ text }) => text),
  );
  return [...own, ...typeParametersAt(node.parent)];
}
