// Every name that a file defines, private ones too. An outline holds only what a file exports.
import { descendants, field, fields, lineOf, type Node, textOf } from "../outlines/nodes";
import type { Definition } from "./facts";

type Kind = Definition["kind"];

/** The grammars share no name for different things, so one table serves them all. */
const TYPES: Record<Kind, string> = {
  function: `function_declaration generator_function_declaration function_signature
    method_definition method_signature abstract_method_signature function_definition
    method_declaration method_elem function_item function_signature_item macro_definition`,
  class: "class_declaration abstract_class_declaration class_definition",
  type: `interface_declaration type_alias_declaration enum_declaration type_spec type_alias
    struct_item enum_item union_item trait_item type_item`,
  value: `variable_declarator assignment assignment_expression pair const_spec var_spec const_item
    static_item`,
  field: `public_field_definition property_signature enum_assignment field_declaration
    enum_variant`,
  module: "internal_module mod_item",
};

const KINDS = new Map(
  Object.entries(TYPES).flatMap(([kind, types]) =>
    types.split(/\s+/).map((type) => [type, kind as Kind]),
  ),
);

const UNNAMED_FUNCTIONS = [
  "arrow_function",
  "function_expression",
  "generator_function",
  "func_literal",
  "closure_expression",
];

/** These set something that exists already, and define it only by giving it a function. */
const SETTERS = new Set(["assignment_expression", "pair"]);

type Scope = { endIndex: number; name: string | undefined; isFunction: boolean };

function namesOf(node: Node): Node[] {
  const target = field(node, "left") ?? field(node, "key");
  const names = target ? [field(target, "property") ?? target] : fields(node, "name");
  return names.filter(({ type }) => type.endsWith("identifier"));
}

function kindOf(node: Node, scope: Scope | undefined): Kind | undefined {
  const kind = KINDS.get(node.type);
  if (kind !== "value" && kind !== "field") return kind;
  const value = field(node, "value") ?? field(node, "right");
  if (value && UNNAMED_FUNCTIONS.includes(value.type)) return "function";
  if (scope?.isFunction) return undefined;
  if (SETTERS.has(node.type))
    return /^(module\.)?exports\./.test(textOf(node, "left")) ? kind : undefined;
  return value?.text.startsWith("require(") ? undefined : kind;
}

/** Go names a method's type in its receiver, and Rust at the head of an `impl`. */
function typeIn(node: Node, fieldName: string): string | undefined {
  return descendants(field(node, fieldName), "type_identifier")[0]?.text;
}

/** `startIndex` is where the name stands, which tells a definition from a use. */
export function definitionsIn(root: Node): { definition: Definition; startIndex: number }[] {
  const scopes: Scope[] = [];
  const nodes = descendants(root, ...KINDS.keys(), ...UNNAMED_FUNCTIONS, "impl_item");
  return nodes.flatMap((node) => {
    while ((scopes.at(-1)?.endIndex ?? Infinity) <= node.startIndex) scopes.pop();
    const scope = scopes.at(-1);
    const kind = kindOf(node, scope);
    const names = kind ? namesOf(node) : [];
    const own = node.type === "impl_item" ? typeIn(node, "type") : names[0]?.text;
    const isFunction =
      kind === "function" ||
      UNNAMED_FUNCTIONS.includes(node.type) ||
      (own === undefined && scope?.isFunction === true);
    scopes.push({ endIndex: node.endIndex, name: own ?? scope?.name, isFunction });
    if (!kind) return [];
    const owner = typeIn(node, "receiver") ?? scope?.name;
    return names.map((name) => ({
      definition: { name: name.text, kind, owner, line: lineOf(name) },
      startIndex: name.startIndex,
    }));
  });
}
