import { ANY, type Declaration, type Parameter, type Shape, type Type } from "../outline";
import { children, descendants, field, hasToken, lineOf, type Maybe, type Node } from "./nodes";
import { textOf } from "./nodes";
import { splitOutside, typeOf } from "./type-text";

const OLD_SPELLINGS = ["List", "Dict", "Set", "FrozenSet", "Tuple", "Type"];
const ALIASES = new Map<string, string>([
  ...OLD_SPELLINGS.map((name): [string, string] => [name, name.toLowerCase()]),
  ["Any", ANY],
  ["object", ANY],
]);

/** Bases that bring no members of a library's own. */
const PLAIN_BASE =
  /^(\w+\.)?(object|ABC|Protocol|Generic|\w*Enum|TypedDict|NamedTuple|BaseModel|Exception|metaclass)\b/;

/** `Optional[A]`, `Union[A, None]` and `(A | None)` are one type, at any depth. */
function alternatives(text: string): Type {
  const found = splitOutside(text, "|").flatMap((part) => {
    const [, head, inner] = /^(\w*)\[(.*)\]$/.exec(part) ?? [];
    if (/^\(.+\)$/.test(part)) return alternatives(part.slice(1, -1));
    if (inner === undefined) return part;
    const parts = splitOutside(inner, ",").map(alternatives);
    if (head === "Optional") return [...parts.flat(), "None"];
    if (head === "Union") return parts.flat();
    if (head === "Literal") return parts.map((one) => `Literal[${one.join()}]`);
    return `${head}[${parts.map((one) => one.join("|")).join()}]`;
  });
  return [...new Set(found)].sort();
}

function annotation(node: Maybe): Type | undefined {
  if (!node) return undefined;
  const text = node.text.replaceAll(/#.*|["']/g, "");
  return alternatives(typeOf(text, ALIASES).join("|"));
}

function parametersOf(definition: Node): Parameter[] {
  const parameters: Parameter[] = [];
  let by: Parameter["by"] = "either";
  for (const node of children(field(definition, "parameters"))) {
    const [, stars = "", name = ""] = /^(\**)\s*(\w*)/.exec(node.text) ?? [];
    if (node.type === "positional_separator") for (const one of parameters) one.by = "position";
    else if (stars === "") {
      const type = annotation(field(node, "type"));
      const isOptional = !!field(node, "value");
      parameters.push({
        name,
        type,
        isOptional,
        by: name.startsWith("_") && by === "either" ? "position" : by,
      });
    } else {
      const takes = stars === "*" ? "position" : "name";
      if (name) parameters.push({ name, by: takes, isRest: true, isOptional: true });
      by = "name";
    }
  }
  return parameters;
}

/** The statements that run when the block does, whichever branches are taken. */
export function statementsOf(block: Maybe): Node[] {
  return children(block).flatMap((node) => {
    if (/__name__\s*==/.test(textOf(node, "condition"))) return node;
    const isBranching = /^(if_statement|try_statement|block|\w+_clause)$/.test(node.type);
    return isBranching ? statementsOf(node) : node;
  });
}

function assigned(node: Maybe): Declaration[] {
  if (node?.type !== "assignment") return [];
  const left = field(node, "left");
  const targets =
    left?.type === "identifier"
      ? [left]
      : /pattern/.test(left?.type ?? "")
        ? children(left, "identifier")
        : [];
  // These are made by a module for its own use, whatever it calls them.
  const isHidden = /^(\w+\.)?(TypeVar|ParamSpec|getLogger|get_logger)\(/.test(
    textOf(node, "right"),
  );
  const own = targets.map(({ text }) => ({ name: text, line: lineOf(node), isHidden }));
  return [...own, ...assigned(field(node, "right"))];
}

function attributesSetIn(body: Maybe): Declaration[] {
  return descendants(body, "assignment").flatMap((node) => {
    const name = /^self\.(\w+)$/.exec(textOf(node, "left"))?.[1];
    return name ? { name, line: lineOf(node), isHidden: true } : [];
  });
}

function functionOf(node: Node, decorators: string, isMethod: boolean): Shape {
  const type = annotation(field(node, "return_type"));
  if (/\.(setter|deleter)\b/.test(decorators)) return { isHidden: true };
  if (/property\b/.test(decorators)) return { type };
  // These hand the function its arguments, so its parameters are not its callers'.
  if (/\.(command|group|option|fixture|route|get|post|put|delete)\b/.test(decorators)) return {};
  const skipped = isMethod && !decorators.includes("@staticmethod") ? 1 : 0;
  const parameters = parametersOf(node).filter(({ isRest }, at) => isRest || at >= skipped);
  return { parameters, type, isAsync: hasToken(node, "async") };
}

function fieldsWithoutDefault(body: Maybe): string[] {
  return statementsOf(body)
    .flatMap((statement) => children(statement, "assignment"))
    .filter((node) => !field(node, "right") && !textOf(node, "type").includes("ClassVar"))
    .map((node) => textOf(node, "left"));
}

function classOf(node: Node, decorators: string): Shape {
  const body = field(node, "body");
  const bases = children(field(node, "superclasses"));
  const demanded = /\bdataclass\b/.test(decorators) ? fieldsWithoutDefault(body) : [];
  const members: Declaration[] = definitionsIn(body, true).map((one) => ({
    ...one,
    isDemanded: demanded.includes(one.name),
  }));
  const hasConstructor = members.some(({ name }) => name === "__init__");
  if (!hasConstructor && bases.length === 0 && decorators === "")
    members.push({ name: "__init__", parameters: [] });
  else if (!hasConstructor) members.push({ name: "__init__", isHidden: true });
  const known = new Set(members.map(({ name }) => name));
  return {
    members: [...members, ...attributesSetIn(body).filter(({ name }) => !known.has(name))],
    inherits: bases.some(({ text }) => !PLAIN_BASE.test(text)),
  };
}

const decoratorsOf = (statement: Node): string =>
  children(statement, "decorator")
    .map(({ text }) => text.replace(/\(.*/s, ""))
    .join(" ");

function definedBy(statement: Node, isMethod: boolean): Declaration[] {
  if (statement.type === "expression_statement") return assigned(children(statement)[0]);
  const node = field(statement, "definition") ?? statement;
  const line = lineOf(node);
  if (node.type === "type_alias_statement")
    return [{ name: textOf(node, "left").replace(/\[.*/s, ""), line }];
  if (!node.type.endsWith("_definition")) return [];
  const name = textOf(node, "name");
  if (node.hasError) return [{ name, line }];
  const decorators = decoratorsOf(statement);
  const isClass = node.type === "class_definition";
  const shape = isClass ? classOf(node, decorators) : functionOf(node, decorators, isMethod);
  return [{ ...shape, name, line }];
}

const PROTOCOL_METHOD = /^__(init|call|a?enter|a?exit|a?iter|getitem|setitem|len|contains)__$/;

export function definitionsIn(block: Maybe, areMembers = false): Declaration[] {
  // Calls go to the implementation, not to the overloads.
  const isOverload = (statement: Node): boolean => decoratorsOf(statement).includes("overload");
  const statements = statementsOf(block);
  const defined = (some: Node[]): Declaration[] =>
    some.flatMap((one) => definedBy(one, areMembers));
  const bodies = defined(statements.filter((statement) => !isOverload(statement)));
  const names = new Set(bodies.map(({ name }) => name));
  const stubs = defined(statements.filter(isOverload)).filter(({ name }) => !names.has(name));
  return [...bodies, ...stubs].map((one) => {
    const isPrivate = one.name.startsWith("_") && !PROTOCOL_METHOD.test(one.name);
    return { ...one, isHidden: one.isHidden || isPrivate };
  });
}
