import { ALL, type Import, type Outline, outlineOf, type Reexport } from "../outline";
import type { Parse } from "../syntax";
import { children, descendants, field, lineOf, type Maybe, type Node, textOf } from "./nodes";
import { rustOptions } from "./options";
import { attributesOf, declarationOf, isPublic, methodsOf } from "./rust-declarations";

type Use = { steps: string[]; name: string };

const stepsOf = (node: Maybe): string[] =>
  (node?.text ?? "").split(/\s*::\s*/).filter((step) => step !== "");

function usesIn(node: Maybe, prefix: string[] = []): Use[] {
  if (!node) return [];
  if (node.type === "use_list") return children(node).flatMap((one) => usesIn(one, prefix));
  if (node.type === "scoped_use_list")
    return usesIn(field(node, "list"), [...prefix, ...stepsOf(field(node, "path"))]);
  const isRenamed = node.type === "use_as_clause";
  const all = [...prefix, ...stepsOf(isRenamed ? field(node, "path") : node)];
  const steps = all.at(-1) === "self" ? all.slice(0, -1) : all;
  return [{ steps, name: textOf(node, "alias") || (steps.at(-1) ?? "") }];
}

const NOT_A_CRATE =
  /^([A-Z$].*|self|super|crate|std|core|alloc|proc_macro|test|[iuf](\d+|size)|str|char|bool|clippy|rustfmt|diagnostic)$/;

/** Where a path starts with one of these, a `use std::...` is missing, and no crate. */
const STANDARD_MODULE = /^(cmp|env|fmt|fs|io|iter|mem|ops|process|ptr|slice|thread)$/;

function importsIn(root: Node): Import[] {
  const uses = descendants(root, "use_declaration").flatMap((node) =>
    usesIn(field(node, "argument")).map((use) => ({ ...use, line: lineOf(node) })),
  );
  const externs = descendants(root, "extern_crate_declaration");
  const local = new Set([
    ...descendants(root, "mod_item").map((node) => textOf(node, "name")),
    ...externs.map((node) => textOf(node, "alias")),
    ...uses.filter(({ steps, name }) => steps[0] !== name).map(({ name }) => name),
  ]);
  // After `use other::*`, a name that the file does not declare may have come from there.
  const hasGlob = uses.some(({ name, steps }) => name === ALL && steps[0] !== "super");
  const paths = descendants(root, "scoped_identifier", "scoped_type_identifier")
    .filter((node) => !hasGlob && field(node, "path")?.type === "identifier")
    .filter((node) => !isInsideUse(node) && !STANDARD_MODULE.test(textOf(node, "path")))
    .map((node) => ({ specifier: textOf(node, "path"), line: lineOf(node) }));
  return [
    ...uses.map(({ steps, line }) => ({ specifier: steps[0] ?? "", line })),
    ...externs.map((node) => ({ specifier: textOf(node, "name"), line: lineOf(node) })),
    ...paths,
  ].filter(
    ({ specifier }) =>
      /^\w+$/.test(specifier) && !local.has(specifier) && !NOT_A_CRATE.test(specifier),
  );
}

function isInsideUse(node: Maybe): boolean {
  if (!node || !/^(scoped_|use_)/.test(node.type)) return false;
  return node.type === "use_declaration" || isInsideUse(node.parent);
}

function reexportsIn(item: Node): Reexport[] {
  const common = { line: lineOf(item), isHidden: !isPublic(item) };
  if (item.type === "mod_item") {
    const name = textOf(item, "name");
    const file = /\bpath\s*=\s*"([^"]+)"/.exec(attributesOf(item))?.[1];
    return [{ ...common, name, from: file ? `./${file}` : `self::${name}`, original: ALL }];
  }
  return usesIn(field(item, "argument"))
    .filter(({ name }) => name !== "_")
    .map(({ steps, name }) => ({
      ...common,
      name,
      from: steps.slice(0, -1).join("::"),
      original: steps.at(-1) ?? "",
    }));
}

function addItems(outline: Outline, block: Maybe, parse: Parse): void {
  for (const item of children(block)) {
    const body = field(item, "body");
    if (item.type === "expression_statement") addItems(outline, item, parse);
    else if (item.type === "macro_invocation") addWrappedItems(outline, item, parse);
    else if (item.type === "impl_item") outline.methods.push(...methodsOf(item));
    else if (item.type === "mod_item" && body) addInlineModule(outline, item, parse);
    else if (/^(use_declaration|mod_item)$/.test(item.type))
      outline.reexports.push(...reexportsIn(item));
    else if (item.type !== "macro_definition") outline.declarations.push(...declarationOf(item));
    else if (attributesOf(item).includes("macro_export"))
      outline.methods.push(
        ...declarationOf(item, true).map((one) => ({ ...one, name: `${one.name}!` })),
      );
  }
}

/** Macros such as `cfg_feature! { pub mod a; }` hold items, which the grammar sees as tokens. */
function addWrappedItems(outline: Outline, invocation: Node, parse: Parse): void {
  const inside = children(invocation, "token_tree")[0]?.text.slice(1, -1) ?? "";
  if (!/\b(pub|mod)\b/.test(inside)) return;
  parse("\n".repeat(lineOf(invocation) - 1) + inside, (root) => {
    if (!root.hasError) return addItems(outline, root, parse);
    const names = inside.matchAll(/\bpub (?:struct|enum|trait|type|mod|fn) (\w+)/g);
    const line = lineOf(invocation);
    outline.declarations.push(
      ...[...names].map(([, name = ""]) => ({ name, line, isHidden: true })),
    );
  });
}

function addInlineModule(outline: Outline, item: Node, parse: Parse): void {
  const inner = outlineOf({});
  addItems(inner, field(item, "body"), parse);
  const passedOn = inner.reexports.map(({ name, line, isHidden }) => ({ name, line, isHidden }));
  const members = [
    ...inner.declarations,
    ...inner.methods,
    ...passedOn.filter(({ name }) => name !== ALL),
  ];
  const inherits = passedOn.some(({ name, isHidden }) => name === ALL && !isHidden);
  outline.declarations.push(...declarationOf(item).map((one) => ({ ...one, members, inherits })));
}

export function rustOutline(root: Node, parse: Parse): Outline {
  const outline = outlineOf({ imports: importsIn(root), options: rustOptions(root) });
  addItems(outline, root, parse);
  const code = children(root).filter(({ type }) => !type.endsWith("attribute_item"));
  outline.onlyReexports =
    code.every(({ type }) => type === "use_declaration") &&
    code.some((item) => children(item, "visibility_modifier").length > 0);
  return outline;
}
