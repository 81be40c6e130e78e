// JavaScript and TypeScript: Jest, Vitest, Mocha, Jasmine, node:test, AVA, Playwright, Deno and Bun.
import { type Code, contains, type Span } from "../code";
import {
  type Block,
  blockOf,
  type Claim,
  claimOfChain,
  isAssertingName,
  type Language,
  type Mark,
  type Outline,
} from "./language";
import { deadEnds, isAtTopOf, swallowing, wholeFile } from "./skips";

type Call = Block & { names: string[]; options: string; isGroup: boolean };

const DECLARES = /^[xf]?(it|test|specify|describe|suite|context)$/;
const GROUPS = /^[xf]?(describe|suite|context)$/;
const MODIFIERS =
  /^(skip|only|todo|fixme|fail|fails|failing|ignore|each|for|skipIf|runIf|if|concurrent|sequential|serial|parallel|describe|test)$/;
const SKIPS = /^(skip|todo|fixme|fail|fails|failing|ignore|x(it|test|specify|describe|context))$/;
const SKIP_OPTION = /[{,](skip|todo|ignore|fails):(?!false)([^,}]*)/;
const BARE_ASSERTION = /^(ok|(not)?(deep)?(strict)?equals?|throws|rejects)$/i;
const TAP_ASSERTION =
  /^(is|not|true|false|truthy|falsy|like|same|match|regex|snapshot|assert|ok|(not)?(deep|strict)?equal|(not)?throws(async)?|rejects)$/i;

function callAt(code: Code, at: number, text: string): Call | undefined {
  const isOfOwner = /^(Deno|t)$/.test(text) && code.text(at + 2) === "test";
  // A project may wrap its runner, as in browserTest("name", …).
  const isWrapper = /[a-z]Test$/.test(text) && code.text(at + 2).startsWith('"');
  if ((!DECLARES.test(text) && !isOfOwner && !isWrapper) || code.text(at - 1) === ".")
    return undefined;
  const chain = code.chain(at);
  // A table may be a template, as in it.each`…`("name", …).
  const isTagged = code.text(chain.to).startsWith('"') && code.text(chain.to + 1) === "(";
  const body = isTagged ? code.inside(chain.to + 1) : chain.calls.at(-1);
  const { names } = chain;
  if (!body || !names.slice(1).every((name) => MODIFIERS.test(name))) return undefined;

  const [title, ...rest] = code.items(body);
  const last = rest.at(-1);
  // Playwright's test.skip(condition, "reason") declares nothing.
  if (!title || (last && code.text(last.from).startsWith('"'))) return undefined;
  const isObject = ({ from }: Span): boolean => code.text(from) === "{";
  if (!last && text !== "Deno") return undefined;
  const titleAt = isObject(title) ? code.seek(title.from + 1, (word) => word[0] === '"') : -1;
  const name = titleAt === -1 ? code.joined(title) : code.text(titleAt);
  const callback = rest.findLast((item) => code.text(item.to - 1) === "}" && !isObject(item));
  if (isWrapper && !code.words(last ?? title).some((word) => word === "=>" || word === "function"))
    return undefined;
  return {
    from: at,
    to: body.to + 1,
    name: name.replace(/^"/, ""),
    isNameComputed: titleAt === -1 && (title.to - title.from > 1 || !name.startsWith('"')),
    body: callback ? code.inside(code.tokens[callback.to - 1]?.partner ?? at) : body,
    names,
    options: code.joined([title, ...rest].find(isObject) ?? { from: 0, to: 0 }),
    isGroup: names.some((word) => GROUPS.test(word)),
  };
}

function declaredSkip(code: Code, call: Call): Mark | undefined {
  const [at, text] = [call.from, call.names.join(".")];
  if (call.names.some((name) => SKIPS.test(name)))
    return { at, over: call, text, isConditional: false };
  if (call.names.some((name) => /^(skipIf|runIf|if)$/.test(name))) {
    const condition = code.joined(code.chain(at).calls[0] ?? call);
    return { at, over: call, text, isConditional: !/^(true|false)$/.test(condition) };
  }
  const [, option, value = ""] = SKIP_OPTION.exec(call.options) ?? [];
  if (option === undefined) return undefined;
  return { at, over: call, text: `the option ${option}`, isConditional: !/^(true$|")/.test(value) };
}

/** As in this.skip(), t.skip() or Playwright's test.skip(isMobile). */
function calledSkip(code: Code, calls: Call[], at: number): Mark | undefined {
  if (code.text(at + 1) !== ".") return undefined;
  const text = code.joined({ from: at, to: at + 3 });
  if (!/^(this|t|ctx|context|test)\.(skip|todo|fixme)$/.test(text)) return undefined;
  if (calls.some(({ from }) => from === at)) return undefined;
  const owner = calls.findLast((call) => contains(call, at));
  const isPlain = /^(\)|"|true$)/.test(code.text(at + 4)) && code.text(at - 1) !== ")";
  const isAlways = isPlain && owner !== undefined && isAtTopOf(code, owner, at);
  return { at, over: owner ?? wholeFile(code), text, isConditional: !isAlways };
}

/** As in `type _ = Expect<Equal<A, B>>`. */
function typeClaimAt(code: Code, at: number): Claim {
  let depth = 0;
  const last = code.seek(
    at + 1,
    (text) => (depth += Number(text === "<") - Number(text === ">")) === 0,
  );
  return { from: at, to: last + 1, verbs: ["Expect"], operands: [] };
}

/** Without a matcher that is called, expect() checks nothing. Chai's `to.be.true` needs no call. */
function hasMatcher(code: Code, { from, to, verbs }: Claim): boolean {
  // expect.any() is part of another's operand, but expect.soft(a).toBe(b) is an assertion.
  const least = code.text(from + 1) === "." ? 3 : 2;
  return verbs.length >= least && !/^to[A-Z]/.test(code.text(to - 1));
}

function claimAt(code: Code, at: number, text: string): Claim | undefined {
  const [previous, next] = [code.text(at - 1), code.text(at + 1)];
  if (text === "Expect" && next === "<") return typeClaimAt(code, at);
  if (previous === ".")
    return /^(should|expect\w*|assert[A-Z]\w*)$/.test(text) ? claimOfChain(code, at) : undefined;
  const isTap = text === "t" && next === "." && TAP_ASSERTION.test(code.text(at + 2));
  const asserts = isTap || isAssertingName(code, at) || BARE_ASSERTION.test(text);
  const claim = asserts && previous !== "function" ? claimOfChain(code, at) : undefined;
  return claim && (text !== "expect" || hasMatcher(code, claim)) ? claim : undefined;
}

/** A script with no runner asserts by hand: `if (…) throw`, or `require("assert").equal(…)`. */
function scriptClaimAt(code: Code, at: number, text: string): Claim | undefined {
  if (text === "require" && /^"(node:)?assert/.test(code.text(at + 2))) {
    const claim = claimOfChain(code, at);
    return claim && claim.operands.length > 1
      ? { ...claim, operands: claim.operands.slice(1) }
      : undefined;
  }
  if (text !== "if") return undefined;
  const to = code.after(at + 1);
  const branch = code.joined(code.text(to) === "{" ? code.inside(to) : { from: to, to: to + 5 });
  if (!/throw|process\.exit(\(|Code=)[1-9]/.test(branch)) return undefined;
  return { from: at, to, verbs: ["if"], operands: [code.inside(at + 1)] };
}

function exitAt(code: Code, at: number, text: string): Mark | undefined {
  if (text !== "process" || !/^\.exit\([0)]$/.test(code.joined({ from: at + 1, to: at + 5 })))
    return undefined;
  const isLast = code.after(at + 3) + 1 >= code.tokens.length;
  return isLast
    ? undefined
    : { at, over: wholeFile(code), text: "process.exit", isConditional: true };
}

function catchAt(
  code: Code,
  parts: Pick<Outline, "tests" | "claims">,
  at: number,
): Mark | undefined {
  const keyword = code.after(at + 1);
  if (code.text(at) !== "try" || code.text(keyword) !== "catch") return undefined;
  const handler = code.seek(keyword, (word) => word === "{");
  return swallowing(code, parts, code.inside(at + 1), code.inside(handler));
}

function helpersIn(code: Code): Block[] {
  return code.tree
    .ofType(/^(arrow_function|function_(declaration|expression))$/)
    .flatMap((node) => {
      if (node.parent?.type === "variable_declarator") return blockOf(code, node, node.parent);
      return node.type === "function_declaration" ? blockOf(code, node) : [];
    });
}

export const javascript: Language = {
  collected: /[._-](test|spec)(-d)?\.\w+$|(^|\/)__tests__\//i,
  outline(code) {
    const calls = code.collect((at, text) => callAt(code, at, text));
    const tests = calls.filter(({ isGroup }) => !isGroup);
    const groups = calls.filter(({ isGroup }) => isGroup);
    const claims = code.collect(
      (at, text) =>
        claimAt(code, at, text) ?? (tests.length === 0 ? scriptClaimAt(code, at, text) : undefined),
    );
    const isFocused = ({ names, options }: Call): boolean =>
      names.some((name) => /^(only|fit|fdescribe)$/.test(name)) || /[{,]only:true/.test(options);
    return {
      tests,
      groups,
      helpers: helpersIn(code),
      claims,
      skips: [
        ...calls.flatMap((call) => declaredSkip(code, call) ?? []),
        ...code.collect((at, text) => calledSkip(code, calls, at) ?? exitAt(code, at, text)),
        ...code.collect((at) => catchAt(code, { tests, claims }, at)),
        ...deadEnds(code, { tests, claims, suites: groups }),
      ],
      focuses: calls.filter(isFocused).map(({ from }) => from),
    };
  },
};
