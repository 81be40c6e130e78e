import { ANY, type Declaration, type Parameter, type Shape, type Type } from "../outline";
import { children, field, fields, lineOf, type Maybe, type Node, textOf } from "./nodes";
import { descendants, typeParametersAt } from "./nodes";
import { asAny, typeOf } from "./type-text";

export function attributesOf(node: Node): string {
  const above = node.previousNamedSibling;
  if (!above || !/^attribute_item$|comment$/.test(above.type)) return "";
  return attributesOf(above) + (above.type === "attribute_item" ? above.text : "");
}

/** A deprecated item is hidden from the docs while it is kept for its callers. */
function isExcused(node: Node): boolean {
  const attributes = attributesOf(node);
  const isUndocumented = attributes.includes("doc(hidden)") && !attributes.includes("[deprecated");
  return isUndocumented || attributes.includes("cfg(test)");
}

export function isPublic(node: Node): boolean {
  return children(node, "visibility_modifier")[0]?.text === "pub" && !isExcused(node);
}

function implAround(node: Maybe): Node | undefined {
  return !node || node.type === "impl_item" ? (node ?? undefined) : implAround(node.parent);
}

function typeAt(node: Maybe): Type | undefined {
  if (!node) return undefined;
  if (node.type === "abstract_type" && node.parent?.type === "parameter") return [ANY];
  const generics = node.parent?.type === "parameter" ? descendants(node, "abstract_type") : [];
  const text = generics
    .reduce((whole, generic) => whole.replace(generic.text, ANY), node.text)
    .replaceAll(/\bSelf\b(?!::)/g, (own) => textOf(implAround(node), "type") || own)
    .replaceAll(/'\w+\s*,?|\+\s*('\w+|use<[^>]*>)/g, "")
    .replaceAll("<>", "");
  return typeOf(text, asAny(typeParametersAt(node)));
}

function parameterOf(node: Node): Parameter {
  // How a method takes `self` changes little at a call.
  if (node.type === "self_parameter" || textOf(node, "pattern") === "self")
    return { name: "self", by: "position" };
  return { name: textOf(node, "pattern"), type: typeAt(field(node, "type")), by: "position" };
}

function fieldsOf(body: Maybe, isOwnerEnum: boolean): Declaration[] {
  if (body?.type !== "ordered_field_declaration_list")
    return children(body, "field_declaration").flatMap((one) => declarationOf(one, isOwnerEnum));
  return fields(body, "type").map((type, at) => ({
    name: String(at),
    line: lineOf(type),
    type: typeAt(type),
    isHidden: !isOwnerEnum && type.previousNamedSibling?.text !== "pub",
  }));
}

function shapeOf(node: Node): Shape {
  const body = field(node, "body");
  switch (node.type) {
    case "function_item":
    case "function_signature_item":
      return {
        parameters: children(field(node, "parameters"), "parameter", "self_parameter").map(
          parameterOf,
        ),
        type: typeAt(field(node, "return_type")) ?? ["()"],
        isAsync: /\basync\b/.test(children(node, "function_modifiers")[0]?.text ?? ""),
        isDemanded: node.type === "function_signature_item",
      };
    case "struct_item":
    case "union_item":
    case "enum_variant":
      return { members: fieldsOf(body, node.type === "enum_variant") };
    case "enum_item":
    case "trait_item":
      return { members: children(body).flatMap((one) => declarationOf(one, true)) };
    case "const_item":
    case "static_item":
    case "field_declaration":
      return { type: typeAt(field(node, "type")) };
    default:
      return {};
  }
}

/** The parts of an enum or a trait are as public as it is, with no `pub` of their own. */
export function declarationOf(node: Node, needsNoPub = false): Declaration[] {
  const name = textOf(node, "name");
  if (name === "") return [];
  const isHidden = needsNoPub ? isExcused(node) : !isPublic(node);
  return [{ ...(node.hasError ? {} : shapeOf(node)), name, line: lineOf(node), isHidden }];
}

export function methodsOf(impl: Node): Declaration[] {
  const owner = /(\w+)\s*$/.exec(textOf(impl, "type").replace(/<.*/s, ""))?.[1];
  if (field(impl, "trait") || isExcused(impl)) return [];
  return children(field(impl, "body"))
    .flatMap((node) => declarationOf(node))
    .map((one) => ({ ...one, name: `${owner}.${one.name}` }));
}
