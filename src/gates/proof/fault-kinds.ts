// The small faults that can be made at one node of a syntax tree.
import {
  around,
  childAt,
  isString,
  partsOf,
  type SourceTree,
  type SyntaxNode,
} from "../../code/source-tree";
import { clip, oneLine } from "../../core/text";
import { isFunction, isProse } from "./shapes";

export type Edit = {
  /** What `text` replaces. */
  at: SyntaxNode;
  text: string;
  /** For people, such as "`>=` became `>`". */
  change: string;
  /** The fault is on new code if this node is new. */
  about: SyntaxNode;
};

type Kind = (tree: SourceTree, node: SyntaxNode) => Edit[];

const BOUNDARIES = new Map([
  ["<", "<="],
  ["<=", "<"],
  [">", ">="],
  [">=", ">"],
]);
const OPERATORS = new Map([
  ["==", "!="],
  ["!=", "=="],
  ["===", "!=="],
  ["!==", "==="],
  ["is", "is not"],
  ["is not", "is"],
  ["not in", "in"],
  ["+", "-"],
  ["-", "+"],
  ["*", "/"],
  ["/", "*"],
  ["%", "*"],
  ["+=", "-="],
  ["-=", "+="],
]);
const HAS_OPERATOR =
  /^(binary_(expression|operator)|(comparison|boolean)_operator|augmented_assignment(_expression)?|compound_assignment_expr|assignment_(statement|expression))$/;
const IS_EMPTY = /^(nil|null|undefined|None|true|false|True|False|-?\d+|""|''|\(\)|Ok\(\(\)\))$/;

const code = (text: string): string => `\`${clip(oneLine(text), 60).replaceAll("`", "'")}\``;

const isDynamic = ({ language }: SourceTree): boolean =>
  language === "javascript" || language === "python";

const nothing = ({ language }: SourceTree): string =>
  language === "python" ? "None" : "undefined";

const operatorOf = (node: SyntaxNode): SyntaxNode | undefined =>
  HAS_OPERATOR.test(node.type) ? node.children.find(({ isNamed }) => !isNamed) : undefined;

function swap(tree: SourceTree, at: SyntaxNode, text: string, about = at): Edit {
  return { at, text, change: `${code(tree.textOf(at))} became ${code(text)}`, about };
}

function swapping(table: Map<string, string>): Kind {
  return (tree, node) => {
    const sign = operatorOf(node);
    const other = table.get(tree.textOf(sign));
    const joinsText = /^[+%]/.test(tree.textOf(sign)) && partsOf(node).some(isString);
    return sign && other !== undefined && !joinsText ? [swap(tree, sign, other, node)] : [];
  };
}

/** The condition is still computed, since Go refuses a variable that is not used. */
function fixed(tree: SourceTree, at: SyntaxNode, holds: boolean): Edit {
  const [always, never] =
    tree.language === "python" ? ["or True", "and False"] : ["|| true", "&& false"];
  const isWrapped = at.type === "parenthesized_expression";
  const shown = tree.textOf(isWrapped ? partsOf(at)[0] : at);
  const text = `((${tree.textOf(at)}) ${holds ? always : never})`;
  return { at, text, change: `${code(shown)} became always ${holds}`, about: at };
}

const condition: Kind = (tree, node) => {
  const sign = tree.textOf(operatorOf(node));
  if (/^(&&|\|\||and|or)$/.test(sign)) {
    const own = partsOf(node).filter((part) => tree.textOf(operatorOf(part)) !== sign);
    return own.map((part) => fixed(tree, part, sign === "&&" || sign === "and"));
  }
  if (!/^(if_\w+|elif_clause|ternary_expression|conditional_expression)$/.test(node.type))
    return [];
  const test = childAt(node, "condition") ?? partsOf(node)[node.type === "if_clause" ? 0 : 1];
  if (!test || test.type.startsWith("let_")) return [];
  return [fixed(tree, test, false), fixed(tree, test, true)];
};

const FLIPPED = new Map([
  ["true", "false"],
  ["false", "true"],
  ["True", "False"],
  ["False", "True"],
]);

const value: Kind = (tree, node) => {
  if (!node.isNamed || (node.children.length > 1 && !isString(node))) return [];
  const text = tree.textOf(node);
  const flipped = FLIPPED.get(text);
  if (flipped !== undefined) return [swap(tree, node, flipped)];
  if (/^(0|[1-9]\d{0,8})$/.test(text) && /number|int/.test(node.type))
    return [swap(tree, node, String(Number(text) + 1))];
  const isDirective = node.parent?.type === "expression_statement" || node.field === "tag";
  const isWord = isString(node) && !/char|rune/.test(node.type) && /^(["'`])[^\n]+\1$/.test(text);
  if (!isWord || isDirective || isProse(tree, node) || /^(""|'')/.test(text)) return [];
  return [swap(tree, node, `${text.slice(0, -1)}X${text.at(-1)}`)];
};

/** What the function could return in place of `written`, by its declared type. */
function otherResult(tree: SourceTree, owner: SyntaxNode, written: string): string | undefined {
  if (isDynamic(tree)) return nothing(tree);
  const declared =
    childAt(owner, "result") ?? childAt(owner, "return_type") ?? childAt(owner, "type");
  const type = tree.textOf(declared);
  if (!declared) return undefined;
  if (/^bool(ean)?$/.test(type)) return `!(${written})`;
  if (tree.language === "java")
    return /^(int|long|double|float)$/.test(type) ? `(${written}) + 1` : "null";
  if (tree.language === "rust")
    return /^(\w+::)*Result\b/.test(type) ? "Ok(Default::default())" : "Default::default()";
  const results = declared.type === "parameter_list" ? partsOf(declared) : [declared];
  const types = results.flatMap((one) => {
    const names = one.children.filter(({ field }) => one !== declared && field === "name");
    return Array<string>(names.length || 1).fill(
      tree.textOf(one === declared ? one : childAt(one, "type")),
    );
  });
  return types.map((one) => `*new(${one})`).join(", ");
}

function returnedBy(tree: SourceTree, node: SyntaxNode): SyntaxNode | undefined {
  if (/^return_(statement|expression)$/.test(node.type)) return partsOf(node)[0];
  const body = isFunction(node) ? childAt(node, "body") : undefined;
  if (body && !/block$|body$/.test(body.type)) return body;
  const last = tree.language === "rust" ? partsOf(body).at(-1) : undefined;
  return last && !/(statement|declaration|item)$/.test(last.type) ? last : undefined;
}

const returned: Kind = (tree, node) => {
  const [at, owner] = [returnedBy(tree, node), around(node, isFunction)];
  const written = tree.textOf(at);
  if (!at || !owner || written.split(", ").every((one) => IS_EMPTY.test(one))) return [];
  const other = otherResult(tree, owner, written);
  if (other === undefined) return [];
  const change = `The returned ${code(written)} became ${other.startsWith("*new") ? "empty" : code(other)}`;
  if (tree.language !== "go") return [{ at, text: other, change, about: at }];
  return [
    { at: node, text: `if true { return ${other} }; ${tree.textOf(node)}`, change, about: at },
  ];
};

const DROPPED: Record<SourceTree["language"], (statement: string) => string> = {
  javascript: () => "{}",
  python: () => "pass",
  go: (statement) => `if false { ${statement} }`,
  rust: (statement) => `if false { ${statement} }`,
  java: (statement) => `if (false) { ${statement} }`,
};

/** Python declares a variable by assigning to it. */
const declares = ({ type, children: [left] }: SyntaxNode): boolean =>
  type === "assignment" && !/^(attribute|subscript)$/.test(left?.type ?? "");

const dropped: Kind = (tree, node) => {
  const statements =
    /^(expression|assignment|inc|dec|defer|throw|raise|continue|break|delete)_statement$/;
  if (
    !statements.test(node.type) ||
    !/block$|list$|case$|body$|^if_statement$|group$|^program$|^module$/.test(
      node.parent?.type ?? "",
    )
  )
    return [];
  const [written, [first]] = [tree.textOf(node), partsOf(node)];
  const isValue = tree.language === "rust" && !written.endsWith(";");
  const isExport = first?.type === "assignment_expression" && !around(node, isFunction);
  if (isValue || isExport || node.field === "initializer" || /^(super|this)\(/.test(written))
    return [];
  if (first && (declares(first) || isString(first) || first.type === "ellipsis")) return [];
  const change = `${code(written)} was dropped`;
  return [{ at: node, text: DROPPED[tree.language](written), change, about: node }];
};

const assigned: Kind = (tree, node) => {
  const isDeclaration = node.type === "variable_declarator" || declares(node);
  const at = isDeclaration ? (childAt(node, "value") ?? childAt(node, "right")) : undefined;
  if (!at || !isDynamic(tree) || at.children.length === 0 || isString(at) || isFunction(at))
    return [];
  return [swap(tree, at, nothing(tree))];
};

/** Those that tell most about the tests come first. */
export const FAULT_KINDS: Kind[] = [
  swapping(BOUNDARIES),
  condition,
  swapping(OPERATORS),
  returned,
  dropped,
  value,
  assigned,
];

/** Places in that list. */
export const [BOUNDARY, CONDITION] = [0, 1];
