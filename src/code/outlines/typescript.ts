import { ALL, type Import, type Outline, outlineOf, type Shape } from "../outline";
import {
  children,
  descendants,
  field,
  hasToken,
  lineOf,
  type Maybe,
  type Node,
  stringOf,
  textOf,
  unquoted,
} from "./nodes";
import { typescriptOptions } from "./options";
import {
  declarationsIn,
  isMarkedInternal,
  valueShape,
  withoutImplementations,
} from "./typescript-declarations";

type Origin = { from: string; original: string };
/** One export: a name of this file's, something from another file, or a shape written in place. */
type Export = { name: string; statement: Node } & ({ local: string } | Origin | { shape: Shape });

function loadedBy(call: Maybe): string | undefined {
  const isLoad = /^(require|import)$/.test(textOf(call, "function"));
  return isLoad ? stringOf(children(field(call, "arguments"))[0]) : undefined;
}

function importsIn(root: Node): Import[] {
  const types = [
    "import_statement",
    "export_statement",
    "import_require_clause",
    "call_expression",
  ];
  return descendants(root, ...types).flatMap((node) => {
    const specifier = stringOf(field(node, "source")) ?? loadedBy(node);
    return specifier === undefined ? [] : { specifier, line: lineOf(node) };
  });
}

function requiredOrigin(value: Maybe): Origin | undefined {
  const isPart = value?.type === "member_expression";
  const from = loadedBy(isPart ? field(value, "object") : value);
  if (from === undefined) return undefined;
  return { from, original: isPart ? textOf(value, "property") : ALL };
}

function importedNames(statement: Node): [string, Origin][] {
  const from = stringOf(field(statement, "source")) ?? "";
  return children(children(statement, "import_clause")[0]).flatMap((part): [string, Origin][] => {
    if (part.type === "identifier") return [[part.text, { from, original: "default" }]];
    return children(part).map((named) => [
      textOf(named, "alias") || textOf(named, "name") || named.text,
      { from, original: textOf(named, "name") || ALL },
    ]);
  });
}

function requiredNames(declarator: Node): [string, Origin][] {
  const origin = requiredOrigin(field(declarator, "value"));
  const name = field(declarator, "name");
  if (!origin || !name) return [];
  if (name.type === "identifier") return [[name.text, origin]];
  return children(name).map((part) => [
    textOf(part, "value") || part.text,
    { from: origin.from, original: textOf(part, "key") || part.text },
  ]);
}

function namesBroughtIn(statement: Node): [string, Origin][] {
  if (statement.type === "import_statement") return importedNames(statement);
  return children(statement, "variable_declarator").flatMap(requiredNames);
}

function valueExport(name: string, value: Maybe, statement: Node): Export {
  if (value?.type.endsWith("identifier")) return { name, statement, local: value.text };
  return { name, statement, ...(requiredOrigin(value) ?? { shape: valueShape(value) }) };
}

/** What `module.exports = value` offers. */
function wholeExports(value: Maybe, statement: Node): Export[] {
  const from = loadedBy(value);
  if (from !== undefined) return [{ name: ALL, statement, from, original: ALL }];
  if (value?.type !== "object") return [valueExport("default", value, statement)];
  return children(value).flatMap((part) => {
    if (part.type === "spread_element") return wholeExports(children(part)[0], statement);
    const name = unquoted(textOf(part, "key") || textOf(part, "name") || part.text);
    return valueExport(name, field(part, "value") ?? part, statement);
  });
}

function assignedExports(assignment: Maybe, statement: Node): Export[] {
  if (assignment?.type !== "assignment_expression") return [];
  let value = field(assignment, "right");
  const further = assignedExports(value, statement);
  while (value?.type === "assignment_expression") value = field(value, "right");
  const target = textOf(assignment, "left");
  if (target === "module.exports") return [...wholeExports(value, statement), ...further];
  const name = /^(module\.)?exports\.([\w$]+)$/.exec(target)?.[2];
  return name ? [valueExport(name, value, statement), ...further] : further;
}

function exportsIn(statement: Node): Export[] {
  if (statement.type === "expression_statement")
    return assignedExports(children(statement)[0], statement);
  if (statement.type !== "export_statement" || hasToken(statement, "namespace")) return [];

  const declaration = field(statement, "declaration");
  if (declaration) {
    const names = new Set(declarationsIn(declaration).map(({ name }) => name));
    const isDefault = hasToken(statement, "default");
    return [...names].map((local) => ({ name: isDefault ? "default" : local, statement, local }));
  }
  const from = stringOf(field(statement, "source"));
  const [clause] = children(statement, "export_clause");
  if (clause) {
    return children(clause).map((part) => {
      const original = unquoted(textOf(part, "name"));
      const name = unquoted(textOf(part, "alias")) || original;
      const source = from === undefined ? { local: original } : { from, original };
      return { name, statement, ...source };
    });
  }
  if (from !== undefined) {
    const name = children(children(statement, "namespace_export")[0])[0]?.text ?? ALL;
    return [{ name, statement, from, original: ALL }];
  }
  const value = field(statement, "value");
  if (value) return [valueExport("default", value, statement)];
  return wholeExports(children(statement)[0], statement);
}

/** `const a = b` is only another name for `b`. */
function aliasesIn(statement: Node): [string, string][] {
  return children(field(statement, "declaration") ?? statement, "variable_declarator")
    .filter((declarator) => field(declarator, "value")?.type === "identifier")
    .filter((declarator) => !field(declarator, "type"))
    .map((declarator) => [textOf(declarator, "name"), textOf(declarator, "value")]);
}

/** A directive such as "use client" changes what the re-exports mean, so it counts as code. */
function holdsNoCode(statement: Node): boolean {
  const isBlank = /^(['"]use strict['"])?;?$/.test(statement.text);
  return isBlank || namesBroughtIn(statement).length > 0;
}

export function typescriptOutline(root: Node): Outline {
  const statements = children(root);
  const imported = new Map(statements.flatMap(namesBroughtIn));
  const aliases = new Map(statements.flatMap(aliasesIn));
  const declared = statements.map((statement) => field(statement, "declaration") ?? statement);
  const locals = withoutImplementations(declared).flatMap(declarationsIn);
  const exports = statements.flatMap(exportsIn);

  const outline = outlineOf({ imports: importsIn(root), options: typescriptOptions(root) });
  for (const found of exports) {
    const { name, statement } = found;
    const isHidden = name.startsWith("_") || isMarkedInternal(statement);
    const common = { name, line: lineOf(statement), isHidden };
    const local = "local" in found ? (aliases.get(found.local) ?? found.local) : "";
    const origin = "from" in found ? found : imported.get(local);
    const shapes = "shape" in found ? [found.shape] : locals.filter((one) => one.name === local);
    if (origin) outline.reexports.push({ ...common, from: origin.from, original: origin.original });
    else if (shapes.length === 0) outline.declarations.push(common);
    else outline.declarations.push(...shapes.map((shape) => ({ ...shape, ...common })));
  }

  const exporting = new Set(exports.map(({ statement }) => statement.id));
  outline.onlyReexports =
    outline.reexports.length > 0 &&
    outline.declarations.length === 0 &&
    statements.every((statement) => exporting.has(statement.id) || holdsNoCode(statement));
  return outline;
}
