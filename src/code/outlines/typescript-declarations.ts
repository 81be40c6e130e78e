import type { Declaration, Parameter, Shape } from "../outline";
import { children, descendants, field, hasToken, lineOf, type Maybe, type Node } from "./nodes";
import { textOf, typeParametersAt, unquoted } from "./nodes";
import { asAny, typeOf } from "./type-text";

const WRAPPER = /^(type_annotation|parenthesized_\w+|satisfies_expression|non_null_expression)$/;
const FUNCTION = /function|^method_|_signature$|^constructor_type$/;
const LITERALS = new Map(
  Object.entries({ number: "number", string: "string", true: "boolean", false: "boolean" }),
);

export function isMarkedInternal(node: Node): boolean {
  const above = node.previousSibling;
  return above?.type === "comment" && /^\/\*\*.*@(internal|private)\b/s.test(above.text);
}

function typeShape(node: Maybe): Shape {
  if (!node) return {};
  if (WRAPPER.test(node.type)) return typeShape(children(node)[0]);
  if (node.type === "object_type") return { members: membersOf(node) };
  if (node.type === "function_type") {
    const isOfValue = /^(variable_declarator|public_field)/.test(node.parent?.parent?.type ?? "");
    return { ...functionShape(node), mayBeCallback: !isOfValue };
  }
  if (node.type === "intersection_type") {
    const parts = children(node).map(typeShape);
    const inherits = parts.some((part) => part.inherits ?? !part.members);
    return { members: parts.flatMap(({ members = [] }) => members), inherits };
  }
  const text = node.text.replace(/^:/, "").replace(/^\s*(asserts )?\w+ is .*/s, "boolean");
  const plain = text
    .replaceAll("'", '"')
    .replaceAll(/\breadonly |\bArray<(\w+)>/g, (_, of) => (of ? `${of}[]` : ""));
  return { type: typeOf(plain, asAny(["any", "unknown", ...typeParametersAt(node)])) };
}

/** The comment above the statement or member that `node` is part of. */
function commentOn(node: Maybe): string {
  if (!node || /^(program|class_body|object|statement_block)$/.test(node.type)) return "";
  return node.previousSibling?.type === "comment"
    ? node.previousSibling.text
    : commentOn(node.parent);
}

/** JavaScript has only JSDoc's `[name]` to say so. */
function isDocumentedAsOptional(parameter: Node): boolean {
  if (field(parameter, "type")) return false;
  const comment = commentOn(parameter.parent);
  return comment.includes(` [${parameter.text}]`) || comment.includes(` [${parameter.text}=`);
}

function parameterOf(node: Node): Parameter {
  const pattern = field(node, "pattern") ?? node;
  const isRest = pattern.type === "rest_pattern";
  const isMarked = node.type === "optional_parameter" || !!field(node, "value");
  return {
    ...(isRest ? {} : typeShape(field(node, "type"))),
    name: /^(\.\.\.)?([\w$]+)$/.exec(pattern.text)?.[2] ?? "options",
    by: "position",
    isRest,
    isOptional: isRest || isMarked || isDocumentedAsOptional(node),
  };
}

function functionShape(node: Node): Shape {
  const only = field(node, "parameter");
  const listed = only ? [only] : children(field(node, "parameters"));
  const { type, members, inherits } = typeShape(field(node, "return_type"));
  const parameters = listed.map(parameterOf).filter(({ name }) => name !== "this");
  return { parameters, type, members, inherits, isAsync: hasToken(node, "async") };
}

/** An object's schema, as zod and its kind write it, has the object's fields. */
function schemaShape(call: Node): Shape {
  const callee = field(call, "function");
  const [argument] = children(field(call, "arguments"));
  if (/^(\w+\.)?(\w*[oO]bject|freeze)$/.test(callee?.text ?? "")) return valueShape(argument);
  const isRefined = /^(strict|passthrough|describe|refine|meta)$/.test(textOf(callee, "property"));
  return isRefined ? valueShape(field(callee, "object")) : {};
}

export function valueShape(node: Maybe): Shape {
  if (!node) return {};
  const literal = LITERALS.get(node.type);
  if (literal) return { type: [literal] };
  if (WRAPPER.test(node.type)) return valueShape(children(node)[0]);
  if (node.type === "as_expression")
    return children(node)[1] ? typeShape(children(node)[1]) : valueShape(children(node)[0]);
  if (node.type === "call_expression") return schemaShape(node);
  if (node.type === "object")
    return { members: membersOf(node), inherits: children(node, "spread_element").length > 0 };
  if (node.type === "class" || node.type.endsWith("class_declaration")) return classShape(node);
  return FUNCTION.test(node.type) ? functionShape(node) : {};
}

function holderShape(node: Node): Shape {
  const type = field(node, "type");
  return type ? typeShape(type) : valueShape(field(node, "value"));
}

function memberShape(node: Node): Shape {
  if (hasToken(node, "get")) return typeShape(field(node, "return_type"));
  if (hasToken(node, "set") || node.type === "enum_assignment") return {};
  return field(node, "parameters") ? functionShape(node) : holderShape(node);
}

function memberOf(node: Node, name: string): Declaration {
  const isPrivate = children(node, "accessibility_modifier")[0]?.text === "private";
  return {
    ...memberShape(node),
    name,
    line: lineOf(node),
    // Only a signature says whether a caller must supply it.
    isOptional: node.type === "property_signature" ? hasToken(node, "?") : undefined,
    isHidden: isPrivate || /^[_#[]/.test(name) || isMarkedInternal(node),
  };
}

function membersOf(body: Maybe): Declaration[] {
  return withoutImplementations(children(body)).flatMap((node) => {
    if (node.type === "call_signature") return memberOf(node, "call");
    if (node.type === "index_signature") return [];
    const isBare = node.type.endsWith("identifier") || node.type === "string";
    const name = isBare ? node : (field(node, "name") ?? field(node, "key"));
    return name ? memberOf(node, unquoted(name.text)) : [];
  });
}

/** Callers see a function's overloads, and not the body that serves them all. */
export function withoutImplementations(nodes: Node[]): Node[] {
  const isSignature = ({ type }: Node): boolean => /^(function|method)_signature$/.test(type);
  const overloaded = new Set(nodes.filter(isSignature).map((node) => textOf(node, "name")));
  const isBody = ({ type }: Node): boolean =>
    /^(function_declaration|method_definition)$/.test(type);
  return nodes.filter((node) => !isBody(node) || !overloaded.has(textOf(node, "name")));
}

function classShape(node: Node): Shape {
  const body = field(node, "body");
  const inherits = children(children(node, "class_heritage")[0], "extends_clause").length > 0;
  const constructors = children(body).filter((member) => textOf(member, "name") === "constructor");
  const properties = constructors
    .flatMap((constructor) => children(field(constructor, "parameters")))
    .filter((parameter) => /^(public|protected|readonly) /.test(parameter.text))
    .map((parameter) => memberOf(parameter, textOf(parameter, "pattern")));
  const implied =
    constructors.length > 0 || inherits ? [] : [{ name: "constructor", parameters: [] }];
  return { members: [...membersOf(body), ...properties, ...implied], inherits };
}

function namespaceShape(node: Node): Shape {
  const statements = children(field(node, "body"));
  const exported = statements.flatMap((statement) => field(statement, "declaration") ?? []);
  return { members: withoutImplementations(exported).flatMap(declarationsIn) };
}

function declaredShape(node: Node): Shape {
  switch (node.type) {
    case "variable_declarator":
      return holderShape(node);
    case "type_alias_declaration":
      return typeShape(field(node, "value"));
    case "interface_declaration":
    case "enum_declaration":
      return {
        members: membersOf(field(node, "body")),
        inherits: children(node, "extends_type_clause").length > 0,
      };
    case "internal_module":
      return namespaceShape(node);
    default:
      return valueShape(node);
  }
}

export function declarationsIn(node: Node): Declaration[] {
  if (/^(lexical|variable|ambient)_declaration$/.test(node.type))
    return children(node).flatMap(declarationsIn);
  const name = field(node, "name");
  if (!name) return [];
  const line = lineOf(node);
  if (!name.type.endsWith("_pattern"))
    return [{ ...(node.hasError ? {} : declaredShape(node)), name: name.text, line }];
  const bound = descendants(name, "identifier", "shorthand_property_identifier_pattern");
  return bound.map(({ text }) => ({ name: text, line }));
}
