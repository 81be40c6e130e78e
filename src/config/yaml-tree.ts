// Reads YAML into a plain tree of bounded size and depth. The library alone takes quadratic time or worse in
// the keys and aliases, and follows nesting until the stack is full.
import { Composer, type CST, Document, Lexer, type LineCounter, type Node, Parser } from "yaml";
import { isAlias, isMap, isNode, isScalar, visit } from "yaml";

const MAX_EXPANDED_BYTES = 1024 * 1024;
/** The approximate overhead of a value in a file, besides its own text. */
const BYTES_A_VALUE = 4;
const MAX_LEVELS = 50;
const TOO_DEEP = `it is nested over the limit of ${MAX_LEVELS} levels`;

export type TreeFault = { offset: number; message: string };

const faultAt = (node: Node, message: string): TreeFault => ({
  offset: node.range?.[0] ?? 0,
  message,
});

function twinKey(node: Node): TreeFault | undefined {
  const seen = new Set<unknown>();
  for (const { key } of isMap(node) ? node.items : []) {
    if (!isScalar(key)) continue;
    if (seen.has(key.value)) return faultAt(key, "Map keys must be unique");
    seen.add(key.value);
  }
  return undefined;
}

function settleScalar(node: Node): TreeFault | undefined {
  if (!isScalar(node)) return undefined;
  // YAML would read "! grep x" as "grep x", which turns a check into its opposite.
  if (node.tag !== undefined) return faultAt(node, 'a value that starts with "!" needs quotes');
  // And it would turn a version 1.10 into 1.1. Settings that want a number take such text too.
  if (typeof node.value === "number" && String(node.value) !== node.source)
    node.value = node.source;
  return undefined;
}

/** Expands aliases in place, and stops at the first fault. */
function settleNodes(document: Document): TreeFault | undefined {
  const anchors = new Map<string, Node>();
  const anchored = new Set<Node>();
  let bytes = 0;
  let fault: TreeFault | undefined;

  const excess = (node: Node, levels: number): TreeFault | undefined => {
    bytes += BYTES_A_VALUE + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (bytes > MAX_EXPANDED_BYTES)
      return faultAt(node, "with its aliases written out, the file is over the limit of 1 MB");
    return levels > MAX_LEVELS ? faultAt(node, TOO_DEEP) : undefined;
  };

  visit(document, {
    Node(_key, node, path) {
      if (isAlias(node)) {
        // What is returned is visited in its turn, so it counts against the limits at each use.
        const value = anchors.get(node.source);
        if (value) return value;
        fault = faultAt(node, 'no anchor has this name. A value that starts with "*" needs quotes');
        return visit.BREAK;
      }
      // An anchor can be redefined, and visiting its first value again must not restore the old definition.
      if (node.anchor && !anchored.has(node)) {
        anchored.add(node);
        anchors.set(node.anchor, node);
      }
      fault = excess(node, path.filter(isNode).length) ?? twinKey(node) ?? settleScalar(node);
      return fault && visit.BREAK;
    },
  });
  return fault;
}

/**
 * A quoted value may span lines, so the library notices an open quote only where that value ends: at
 * the next quote, or further down. Whatever it reports from there on follows from the quote.
 */
function syntaxFaults(document: Document, text: string): TreeFault[] {
  const faults = document.errors.map(({ pos, message }) => ({ offset: pos[0], message }));
  if (faults.length === 0) return faults;
  const offsets = new Set(faults.map(({ offset }) => offset));
  let start: number | undefined;
  visit(document, {
    Scalar(_key, { type, range }) {
      if (!range || !type?.startsWith("QUOTE") || !offsets.has(range[1])) return undefined;
      const quoted = text.slice(range[0], range[1]);
      if (!quoted.includes("\n") && quoted.slice(1).endsWith(quoted.charAt(0))) return undefined;
      start = range[0];
      return visit.BREAK;
    },
  });
  if (start === undefined) return faults;
  const open = { offset: start, message: `the quote ${text.charAt(start)} is not closed` };
  return [...faults.filter(({ offset }) => offset < open.offset), open];
}

/** What a page adds to pasted text. The parser's own faults name neither it nor its line. */
const PASTED: [pattern: RegExp, message: string][] = [
  [/^```/gm, "a code fence is not YAML. Delete each line of ```"],
  [
    /^[ -]*(\w[\w.-]*:)?\u00A0/gm,
    "it has a no-break space, as pasted text may. Type a plain space",
  ],
];

/** A quoted value or a block may hold anything. */
function pastedFaults(document: Document, text: string): TreeFault[] {
  const suspected = PASTED.filter(([pattern]) => text.search(pattern) >= 0);
  if (suspected.length === 0) return [];
  const isInValue = new Uint8Array(text.length);
  visit(document, {
    Scalar(_key, { type, range }) {
      if (type !== "PLAIN" && range) isInValue.fill(1, range[0], range[1]);
    },
  });
  return suspected.flatMap(([pattern, message]) => {
    const match = [...text.matchAll(pattern)].find(({ index }) => !isInValue[index]);
    return match ? { offset: match.index, message } : [];
  });
}

/** The document is usable only if there is no fault. `pasted` is the likely cause if the file is refused. */
export function readTree(
  text: string,
  lines: LineCounter,
): { document: Document; faults: TreeFault[]; pasted?: TreeFault[] } {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    // Besides the levels, the stack holds the document and the value that is being read.
    if (parser.stack.length > MAX_LEVELS + 2)
      return { document: new Document(), faults: [{ offset: parser.offset, message: TOO_DEEP }] };
  }
  tokens.push(...parser.end());

  const composer = new Composer({ uniqueKeys: false, logLevel: "error" });
  const [document = new Document(), second] = composer.compose(tokens, true, text.length);
  const faults = syntaxFaults(document, text);
  if (second) faults.push({ offset: second.range[0], message: "a second document starts here" });
  const pasted = pastedFaults(document, text);
  const fault = faults.length === 0 && settleNodes(document);
  return { document, faults: fault ? [fault] : faults, pasted };
}
