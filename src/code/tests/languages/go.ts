// The testing package, and testify.
import { type Code, contains } from "../code";
import {
  type Block,
  blockOf,
  type Claim,
  claimOfChain,
  isAssertingName,
  type Language,
  type Mark,
} from "./language";
import { deadEnds, isAtTopOf, wholeFile } from "./skips";

const TESTER = /^(t|b|f|tb|tt|s|suite)$/;
const FAILS = /^(Errorf?|Fatalf?|Fail|FailNow)$/;
const SUITE_ASSERTION =
  /^(Require|Assert|(Not)?(Equal\w*|Nil|Empty|Contains|Zero|Panics)|True|False|Len|NoError|Error\w+)$/;

function functionsIn(code: Code): Block[] {
  return code.tree.ofType(/^((function|method)_declaration|func_literal)$/).flatMap((node) => {
    if (node.type !== "func_literal") return blockOf(code, node);
    const declaration = node.parent?.parent;
    return declaration?.type === "short_var_declaration" ? blockOf(code, node, declaration) : [];
  });
}

/** In `if got != want { t.Error(…) }` the assertion is the condition, however the message is worded. */
function conditionAt(code: Code, at: number): (Claim & { failsAt: number }) | undefined {
  const opensBlock = (word: string, next: number): boolean =>
    word === "{" && (code.startsLine(next + 1) || TESTER.test(code.text(next + 1)));
  const brace = code.seek(at, opensBlock);
  const failsAt = code.seek(brace + 1, (_, next) => isFailure(code, next));
  if (!isFailure(code, failsAt)) return undefined;
  const sign = code.seek(at, (word, next) => word === "!=" || next >= brace);
  const operands = [
    { from: at + 1, to: sign },
    { from: sign + 1, to: brace },
  ];
  const verbs = [sign < brace ? "equal" : "if"];
  return {
    from: at,
    to: brace,
    verbs,
    operands: operands.filter(({ from, to }) => from < to),
    failsAt,
  };
}

function isFailure(code: Code, at: number): boolean {
  return TESTER.test(code.text(at)) && code.text(at + 1) === "." && FAILS.test(code.text(at + 2));
}

function claimsIn(code: Code): Claim[] {
  const conditions = code.collect((at, text) =>
    text === "if" ? conditionAt(code, at) : undefined,
  );
  const guarded = new Set(conditions.map(({ failsAt }) => failsAt));
  const isMade = (at: number): boolean =>
    /^:=(assert|require)\.New$/.test(code.joined({ from: at + 1, to: at + 5 }));
  const made = code.collect((at, text) =>
    code.text(at + 1) === ":=" && isMade(at) ? text : undefined,
  );
  const asserters = new Set(["Expect", "require", ...made]);
  const calls = code.collect((at, text) => {
    if (guarded.has(at) || /^(\.|func)$/.test(code.text(at - 1))) return undefined;
    const isOfSuite = TESTER.test(text) && SUITE_ASSERTION.test(code.text(at + 2));
    const asserts =
      isOfSuite || isFailure(code, at) || asserters.has(text) || isAssertingName(code, at);
    const claim = asserts ? claimOfChain(code, at) : undefined;
    if (!claim || claim.verbs[1] === "New" || conditions.some((it) => contains(it, at)))
      return undefined;
    return { ...claim, operands: claim.operands.filter((it) => !TESTER.test(code.joined(it))) };
  });
  return [...conditions, ...calls];
}

function skipAt(code: Code, tests: Block[], at: number, text: string): Mark | undefined {
  if (!/^Skip(f|Now)?$/.test(text) || code.text(at - 1) !== ".") return undefined;
  const over = tests.find((test) => contains(test, at));
  const isOfTester = TESTER.test(code.text(at - 2)) || code.text(at - 4) === "T";
  if (!over || !isOfTester) return undefined;
  return { at, over, text: `t.${text}`, isConditional: !isAtTopOf(code, over, at - 2) };
}

function fileSkips(code: Code, functions: Block[]): Mark[] {
  const over = wholeFile(code);
  const marks: Mark[] = [];
  const constraint = /^\/\/(?:go:build| \+build) (.*\S)/m.exec(code.tree.text)?.[1];
  if (constraint !== undefined)
    marks.push({ at: 0, over, text: "a build constraint", isConditional: constraint !== "ignore" });
  const main = functions.find(({ name }) => name === "TestMain");
  if (main && !code.words(main.body).includes("m"))
    marks.push({ at: main.from, over, text: "a TestMain that runs nothing", isConditional: false });
  return marks;
}

export const go: Language = {
  collected: /(^|\/)[^_./][^/]*_test\.go$/,
  outline(code) {
    const functions = functionsIn(code);
    const isTest = ({ name }: Block): boolean => /^(Test(?!Main$)|Fuzz)(?![a-z])/.test(name);
    const tests = functions.filter(isTest);
    const claims = claimsIn(code);
    return {
      tests,
      groups: [],
      helpers: functions.filter((block) => !isTest(block)),
      claims,
      skips: [
        ...code.collect((at, text) => skipAt(code, tests, at, text)),
        ...deadEnds(code, { tests, claims }),
        ...fileSkips(code, functions),
      ],
    };
  },
};
