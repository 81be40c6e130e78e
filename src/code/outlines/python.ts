import { ALL, type Import, type Outline, outlineOf, type Reexport } from "../outline";
import { children, descendants, field, fields, lineOf, type Maybe, type Node } from "./nodes";
import { stringOf, textOf } from "./nodes";
import { pythonOptions } from "./options";
import { definitionsIn, statementsOf } from "./python-declarations";

function isGuarded(node: Maybe): boolean {
  if (!node) return false;
  const catchesIt = children(node, "except_clause").some((clause) =>
    /ImportError|ModuleNotFoundError/.test(clause.text),
  );
  const isConditional = /TYPE_CHECKING|version_info|platform/.test(textOf(node, "condition"));
  return catchesIt || isConditional || isGuarded(node.parent);
}

const originalOf = (name: Node): string => textOf(name, "name") || name.text;

/** After `from . import`, the dot is already there, and one more would mean the parent package. */
export function pythonSpecifier(from: string, name: string): string {
  return from.endsWith(".") ? from + name : `${from}.${name}`;
}

function modulesLoadedBy(node: Node): string[] {
  if (node.type === "import_statement") return fields(node, "name").map(originalOf);
  if (node.type === "call") {
    const isLoad = /^(importlib\.)?(import_module|__import__)$/.test(textOf(node, "function"));
    const name = isLoad && stringOf(children(field(node, "arguments"))[0]);
    return name ? [name] : [];
  }
  // In `from google.cloud import storage`, it is the last name that tells the package.
  const [first] = fields(node, "name").map(originalOf);
  const from = textOf(node, "module_name");
  return [first ? pythonSpecifier(from, first) : from];
}

function importsIn(root: Node): Import[] {
  return descendants(root, "import_statement", "import_from_statement", "call").flatMap((node) =>
    modulesLoadedBy(node).map((specifier) => ({
      specifier,
      line: lineOf(node),
      isOptional: isGuarded(node.parent),
    })),
  );
}

function namesImportedBy(statement: Node): Reexport[] {
  if (statement.type !== "import_from_statement") return [];
  const common = { from: textOf(statement, "module_name"), line: lineOf(statement) };
  if (children(statement, "wildcard_import").length > 0)
    return [{ ...common, name: ALL, original: ALL }];
  return fields(statement, "name").map((name) => {
    const original = originalOf(name);
    const alias = textOf(name, "alias");
    // `import a as a` is how a module says that it means to pass `a` on.
    return { ...common, name: alias || original, original, isHidden: alias !== original };
  });
}

const setsAll = (statement: Node): boolean => /^__all__\b/.test(statement.text);

function listedNames(statements: Node[]): string[] | undefined {
  const lists = statements.filter(setsAll);
  const names = lists.flatMap((list) =>
    descendants(list, "string").flatMap((s) => stringOf(s) ?? []),
  );
  const isComputed = lists.some((list) => descendants(list, "for_in_clause").length > 0);
  return lists.length === 0 || isComputed ? undefined : names;
}

function holdsNoCode(statement: Node): boolean {
  const isDocstring = children(statement)[0]?.type === "string";
  return statement.type.includes("import_") || isDocstring || setsAll(statement);
}

/** `path` tells a package's `__init__.py`, where the imports of its own parts are its exports. */
export function pythonOutline(root: Node, path: string): Outline {
  const statements = statementsOf(root);
  const listed = listedNames(statements);
  const isPackage = /(^|\/)__init__\.pyi?$/.test(path);
  const isOwn = (from: string): boolean =>
    from.startsWith(".") || path.split("/").includes(from.split(".")[0] ?? "");

  const declarations = definitionsIn(root);
  const reexports = statements.flatMap(namesImportedBy).map((one) => {
    if (one.name === ALL) return { ...one, isHidden: !isPackage && !listed };
    const isPassedOn = !one.isHidden || (isPackage && isOwn(one.from));
    return { ...one, isHidden: !isPassedOn || one.name.startsWith("_") };
  });
  const bound = new Set([...declarations, ...reexports].map(({ name }) => name));
  const madeOnDemand = bound.has("__getattr__") ? listed?.filter((name) => !bound.has(name)) : [];

  return outlineOf({
    imports: importsIn(root),
    declarations: [...declarations, ...(madeOnDemand ?? []).map((name) => ({ name }))],
    reexports,
    options: pythonOptions(root),
    listed,
    onlyReexports: reexports.length > 0 && children(root).every(holdsNoCode),
  });
}
