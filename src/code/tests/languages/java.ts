// JUnit and TestNG, with AssertJ, Hamcrest and Mockito.
import { childAt, partsOf, type SyntaxNode } from "../../source-tree";
import type { Code } from "../code";
import {
  type Block,
  blockOf,
  type Claim,
  claimOfChain,
  type Language,
  type Mark,
} from "./language";
import { deadEnds } from "./skips";

const MARKS_A_TEST = /^(Test|ParameterizedTest|RepeatedTest|TestFactory|Property)$/;

type Annotation = { name: string; node: SyntaxNode };

function annotationsOf({ tree }: Code, declaration: SyntaxNode): Annotation[] {
  const modifiers = declaration.children.find(({ type }) => type === "modifiers");
  return partsOf(modifiers).map((node) => ({
    name: tree.textOf(childAt(node, "name")).replace(/.*\./, ""),
    node,
  }));
}

function claimAt(code: Code, at: number, text: string): Claim | undefined {
  if (text === "expected" && code.joined({ from: at - 2, to: at + 2 }) === "Test(expected=")
    return { ...code.inside(at - 1), verbs: [text], operands: [code.inside(at - 1)] };
  const isCall = code.text(at + 1) === "(" && code.text(at - 1) !== "void";
  const asserts = /^(assert[A-Z]\w*|verify\w*|fail)$/.test(text);
  return asserts && isCall ? claimOfChain(code, at) : undefined;
}

function skipsOf(code: Code, over: Block, annotations: Annotation[]): Mark[] {
  return annotations.flatMap(({ name, node }) => {
    if (!/^(Ignore$|Disabled|Enabled)/.test(name)) return [];
    const isConditional = !/^(Ignore|Disabled)$/.test(name);
    return { at: code.spanOf(node).from, over, text: `@${name}`, isConditional };
  });
}

export const java: Language = {
  collected: /\.java$/,
  outline(code) {
    const all = code.tree.ofType(/^(method|class)_declaration$/).map((node) => ({
      ...blockOf(code, node),
      isClass: node.type === "class_declaration",
      annotations: annotationsOf(code, node),
    }));
    // JUnit 3 finds a test by its name.
    const isByName = /\bextends \w*TestCase\b/.test(code.tree.text);
    const tests = all.filter(
      ({ isClass, name, annotations }) =>
        !isClass &&
        (annotations.some((one) => MARKS_A_TEST.test(one.name)) ||
          (isByName && name.startsWith("test"))),
    );
    const claims = code.collect((at, text) => claimAt(code, at, text));
    return {
      tests,
      groups: all.filter(({ isClass }) => isClass),
      helpers: all.filter((one) => !one.isClass && !tests.includes(one)),
      claims,
      skips: [
        ...all.flatMap((one) => skipsOf(code, one, one.annotations)),
        ...deadEnds(code, { tests, claims }),
      ],
    };
  },
};
