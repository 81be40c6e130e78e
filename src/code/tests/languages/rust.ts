// cargo test, with the attributes of tokio, rstest and test-case.
import { type Code, contains, type Span } from "../code";
import type { Block, Claim, Language, Mark } from "./language";
import { deadEnds } from "./skips";

type Item = Block & { keyword: string; attributes: Span[] };

const TEST_ATTRIBUTE = /^(\w+::)*(test|rstest|test_case|wasm_bindgen_test)(\(|$)/;

function attributesBefore(code: Code, keyword: number): Span[] {
  const attributes: Span[] = [];
  let at = keyword - 1;
  while (/^(pub|async|unsafe)$/.test(code.text(at))) at--;
  for (;;) {
    const open = code.text(at) === "]" ? code.tokens[at]?.partner : undefined;
    if (open === undefined || code.text(open - 1) !== "#") return attributes;
    attributes.unshift(code.inside(open));
    at = open - 2;
  }
}

/** Found among the leaves, since the tree has no items inside a macro such as `proptest!`. */
function itemAt(code: Code, at: number, keyword: string): Item | undefined {
  if (keyword !== "fn" && keyword !== "mod") return undefined;
  const brace = code.seek(at, (text) => text === "{" || text === ";");
  const attributes = attributesBefore(code, at);
  const [from, to] = [attributes[0]?.from ?? at, code.after(brace)];
  return { from, to, name: code.text(at + 1), body: code.inside(brace), keyword, attributes };
}

function claimAt(code: Code, at: number, text: string): Claim | undefined {
  if (!/^((debug_|prop_)?assert|check_)/.test(text) || code.text(at - 1) === "fn") return undefined;
  const open = code.text(at + 1) === "!" ? at + 2 : at + 1;
  if (!/^[([{]$/.test(code.text(open))) return undefined;
  return { from: at, to: code.after(open), verbs: [text], operands: code.items(code.inside(open)) };
}

function skipsOf(code: Code, item: Item): Mark[] {
  return item.attributes.flatMap((attribute) => {
    const text = code.joined(attribute);
    const mark = { at: attribute.from, over: item, text: `#[${code.text(attribute.from)}]` };
    if (/^ignore|^cfg\((any\(\)|false|not\(test\))\)$/.test(text))
      return { ...mark, isConditional: false };
    // A new test may well expect a panic. An old one that starts to has stopped checking.
    const limits = /^cfg\((?!test\)$)|^cfg_attr\(.*,ignore|^should_panic/.test(text);
    return limits ? { ...mark, isConditional: true } : [];
  });
}

export const rust: Language = {
  collected: /\.rs$/,
  outline(code) {
    const items = code.collect((at, text) => itemAt(code, at, text));
    const has = (item: Item, pattern: RegExp): boolean =>
      item.attributes.some((attribute) => pattern.test(code.joined(attribute)));
    const tests = items.filter((item) => has(item, TEST_ATTRIBUTE));
    const groups = items.filter(({ keyword }) => keyword === "mod");
    const modules = groups.filter((group) => has(group, /^cfg\(.*\btest\b/));
    // Where a module holds the tests, an assertion outside it belongs to the code under test.
    const isOfTests = ({ from }: Span): boolean =>
      (modules.length === 0 && tests.length > 0) ||
      [...modules, ...tests].some((block) => contains(block, from));
    const claims = code.collect((at, text) => claimAt(code, at, text)).filter(isOfTests);
    return {
      tests,
      groups,
      helpers: items.filter((item) => item.keyword === "fn" && !tests.includes(item)),
      claims,
      skips: [
        ...[...tests, ...groups].flatMap((item) => skipsOf(code, item)),
        ...deadEnds(code, { tests, claims }),
      ],
    };
  },
};
