import {
  type Declaration,
  type Outline,
  outlineOf,
  type Parameter,
  type Shape,
  type Type,
} from "../outline";
import { children, descendants, field, fields, lineOf, type Maybe, type Node } from "./nodes";
import { stringOf, textOf, typeParametersAt } from "./nodes";
import { goOptions } from "./options";
import { asAny, typeOf } from "./type-text";

const isExported = (name: string): boolean => /^\p{Lu}/u.test(name);

/** A function type's parameter names, and a struct's tags, are no part of a type's text here. */
function typeText(node: Maybe): string {
  if (!node) return "";
  if (node.type === "function_type")
    return `func${typeText(field(node, "parameters"))}${typeText(field(node, "result"))}`;
  if (node.type !== "parameter_list") return node.text.replaceAll(/interface\s*\{\s*\}/g, "any");
  const types = children(node).flatMap((group) =>
    namesOf(group).map(() => typeText(field(group, "type"))),
  );
  const isLoneResult = types.length === 1 && field(node.parent, "result")?.id === node.id;
  return isLoneResult ? types.join() : `(${types.join()})`;
}

function typeAt(node: Maybe): Type | undefined {
  return node ? typeOf(typeText(node), asAny(["any", ...typeParametersAt(node)])) : undefined;
}

/** An unnamed parameter counts once. */
function namesOf(group: Node): string[] {
  const names = fields(group, "name").map(({ text }) => text);
  return names.length > 0 ? names : [textOf(group, "type")];
}

function functionShape(node: Node): Shape {
  const parameters = children(field(node, "parameters")).flatMap((group) => {
    const isRest = group.type === "variadic_parameter_declaration";
    const type = typeAt(field(group, "type"));
    return namesOf(group).map((name): Parameter => ({
      name,
      type,
      by: "position",
      isRest,
      isOptional: isRest,
    }));
  });
  return { parameters, type: typeAt(field(node, "result")) ?? ["()"] };
}

function named(node: Node, name: string, shape: Shape): Declaration {
  const isHidden = !name.split(".").every(isExported);
  return { ...(node.hasError ? {} : shape), name, line: lineOf(node), isHidden };
}

function specShape(spec: Node): Shape {
  const type = field(spec, "type");
  if (type?.type === "function_type") return functionShape(type);
  if (type?.type !== "struct_type" && type?.type !== "interface_type")
    return spec.type === "type_alias" ? {} : { type: typeAt(type) };
  const parts = children(type.type === "struct_type" ? children(type)[0] : type);
  // Nobody else can implement an interface that has a private method.
  const isOpen = children(type, "method_elem").every((one) => isExported(textOf(one, "name")));
  const members = parts.flatMap((part) => {
    const shape =
      part.type === "method_elem"
        ? { ...functionShape(part), isDemanded: isOpen }
        : { type: typeAt(field(part, "type")) };
    return fields(part, "name").map(({ text }) => named(part, text, shape));
  });
  return { members, inherits: parts.some((part) => !field(part, "name")) };
}

function specsOf(statement: Node): Node[] {
  return children(statement).flatMap((spec) =>
    spec.type.endsWith("_list") ? children(spec) : spec,
  );
}

function declarationsIn(statement: Node): Declaration[] {
  const name = textOf(statement, "name");
  if (statement.type === "function_declaration")
    return [named(statement, name, functionShape(statement))];
  if (statement.type === "method_declaration") {
    const [receiver] = descendants(field(statement, "receiver"), "type_identifier");
    return [named(statement, `${receiver?.text}.${name}`, functionShape(statement))];
  }
  if (!/^(type|const|var)_declaration$/.test(statement.type)) return [];
  return specsOf(statement).flatMap((spec) =>
    fields(spec, "name").map(({ text }) => named(spec, text, specShape(spec))),
  );
}

/** Such as `type A = other.A` and `var B = other.B`. */
function onlyAliases(statement: Node): boolean {
  if (!/^(type|const|var)_declaration$/.test(statement.type)) return false;
  return specsOf(statement).every((spec) => {
    const target = textOf(spec, spec.type === "type_alias" ? "type" : "value");
    return /^\w+\.\w+$/.test(target) && isExported(textOf(spec, "name"));
  });
}

export function goOutline(root: Node): Outline {
  const code = children(root).filter(({ type }) => !/^(package|import)_/.test(type));
  const declared = code.flatMap(declarationsIn);
  return outlineOf({
    imports: descendants(root, "import_spec").map((spec) => ({
      specifier: stringOf(field(spec, "path")) ?? "",
      line: lineOf(spec),
      // `go generate` runs such a file on its own. No build includes it.
      isOptional: /^\/\/go:build ignore\b/m.test(root.text),
    })),
    declarations: declared.filter(({ name }) => !name.includes(".")),
    methods: declared.filter(({ name }) => name.includes(".")),
    options: goOptions(root),
    onlyReexports: code.length > 0 && code.every(onlyAliases),
    isProgram: children(children(root, "package_clause")[0])[0]?.text === "main",
  });
}
