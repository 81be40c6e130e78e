// pytest and unittest.
import { type Code, contains, type Span } from "../code";
import {
  type Block,
  blockOf,
  type Claim,
  claimOfChain,
  isAssertingName,
  type Language,
} from "./language";
import { skipsIn } from "./python-skips";

type Definition = Block & { isClass: boolean };

function definitions(code: Code): Definition[] {
  return code.tree.ofType(/^(function|class)_definition$/).map((node) => ({
    ...blockOf(code, node, node.parent?.type === "decorated_definition" ? node.parent : node),
    isClass: node.type === "class_definition",
  }));
}

function operandsOf(code: Code, condition: Span): Span[] {
  const isWrapped =
    code.text(condition.from) === "(" && code.after(condition.from) === condition.to;
  const { from, to } = isWrapped ? code.inside(condition.from) : condition;
  const sign = code.seek(from, (text, at) => text === "==" || text === "is" || at >= to);
  return sign < to
    ? [
        { from, to: sign },
        { from: sign + 1, to },
      ]
    : [{ from, to }];
}

function claimAt(code: Code, at: number, text: string): Claim | undefined {
  if (text === "assert") {
    const isEnd = (word: string, next: number): boolean => word === "," || code.startsLine(next);
    const to = code.seek(at + 1, isEnd);
    // The brackets of `assert (a == b, "why")` make a tuple, which is always true.
    const isTuple = code.text(at + 1) === "(" && code.after(at + 1) === to;
    if (isTuple && code.items(code.inside(at + 1)).length > 1) return undefined;
    return { from: at, to, verbs: [text], operands: operandsOf(code, { from: at + 1, to }) };
  }
  const asserts = isAssertingName(code, at) || /^(raises|warns|deprecated_call|fail)$/.test(text);
  const isCall = code.text(at - 1) !== "def" && code.text(at + 1) === "(";
  return asserts && isCall ? claimOfChain(code, at) : undefined;
}

export const python: Language = {
  collected: /(^|\/)test[^/]*$|_test\.py$/,
  outline(code) {
    const all = definitions(code);
    const isTest = (definition: Definition): boolean => {
      if (definition.isClass || !definition.name.startsWith("test")) return false;
      const head = code.words({ from: definition.from, to: definition.body.from });
      const outer = all.findLast(({ body }) => contains(body, definition.from));
      return !head.includes("fixture") && (outer === undefined || outer.isClass);
    };
    const tests = all.filter(isTest);
    const groups = all.filter(({ isClass }) => isClass);
    const claims = code.collect((at, text) => claimAt(code, at, text));
    return {
      tests,
      groups,
      helpers: all.filter((definition) => !definition.isClass && !tests.includes(definition)),
      claims,
      skips: skipsIn(code, all, { tests, groups, claims }),
    };
  },
};
