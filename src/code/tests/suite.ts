// What one file tests, in terms that are the same for every language.
import { grouped } from "../../core/grouping";
import type { LanguageName, SourceTree } from "../source-tree";
import { type Assertion, assertionOf, isTautology } from "./assertions";
import { Code, contains, type Span } from "./code";
import { go } from "./languages/go";
import { java } from "./languages/java";
import { javascript } from "./languages/javascript";
import type { Block, Language, Outline } from "./languages/language";
import { python } from "./languages/python";
import { rust } from "./languages/rust";
import { wholeFile } from "./languages/skips";

export type Skip = { text: string; line: number; isConditional: boolean };

export type Test = {
  path: string;
  line: number;
  lastLine: number;
  name: string;
  isNameComputed?: boolean;
  /** With the names of the groups around it. Null stands for the assertions outside any test. */
  title: string | null;
  /** Its own tokens without its name, so that a renamed test has the same body. */
  body: string[];
  /** Those and the words of the helpers that it calls. */
  words: string[];
  assertions: Assertion[];
  skips: Skip[];
};

export type Suite = {
  tests: Test[];
  focuses: { path: string; line: number; title: string }[];
};

type Contents = { words: string[]; assertions: Assertion[] };
type Helpers = Map<string, Contents[]>;

const languages: Record<LanguageName, Language> = { javascript, python, go, rust, java };

function withoutName(words: string[], name: string): string[] {
  const at = words.findIndex((word) => word === name || word === `"${name}`);
  return at === -1 ? words : words.toSpliced(at, 1);
}

class TestFile {
  readonly helpers: Helpers;
  private readonly found: { at: number; assertion: Assertion }[];
  private readonly path: string;
  private readonly code: Code;
  private readonly outline: Outline;
  private readonly skips: (Skip & { over: Span })[];

  constructor(tree: SourceTree) {
    const [path, language] = [(this.path = tree.path), languages[tree.language]];
    const code = (this.code = new Code(tree));
    const { claims, tests, helpers, skips } = (this.outline = language.outline(code));
    this.found = claims
      .filter((claim) => !isTautology(code, claim))
      .map((claim) => ({ at: claim.from, assertion: assertionOf(code, claim) }));

    const outer = helpers.filter(({ from }) => !tests.some((test) => contains(test, from)));
    const named = [...grouped(outer, ({ name }) => name)];
    this.helpers = new Map(named.map(([name, all]) => [name, all.map((it) => this.within(it))]));

    this.skips = skips.map((mark) => ({ ...mark, line: code.line(mark.at) }));
    const text = "a file name that runners pass over";
    if (tests.length > 0 && !language.collected.test(path))
      this.skips.push({ text, line: 1, isConditional: true, over: wholeFile(code) });
  }

  tests(shared: Helpers): Test[] {
    return this.outline.tests.map((block) => ({
      path: this.path,
      line: this.code.line(block.from),
      lastLine: this.code.line(block.to - 1),
      name: block.name,
      isNameComputed: block.isNameComputed,
      title: this.titleAt(block.from),
      ...this.reachedFrom(block, shared),
      skips: this.skips.filter(({ over }) => contains(over, block.from)),
    }));
  }

  /** A plain script of assertions is a test too, and so is a helper of tests that did not change. */
  rest(reached: Set<Assertion>): Test[] {
    const assertions = this.found
      .map(({ assertion }) => assertion)
      .filter((it) => !reached.has(it));
    if (assertions.length === 0) return [];
    const words = assertions.flatMap((assertion) => assertion.words);
    const skips = this.outline.tests.length === 0 ? this.skips : [];
    const place = { path: this.path, line: 1, lastLine: 0 };
    return [{ ...place, name: "", title: null, body: words, words, assertions, skips }];
  }

  focuses(): Suite["focuses"] {
    const { path, code, outline } = this;
    return (outline.focuses ?? []).map((at) => ({
      path,
      line: code.line(at),
      title: this.titleAt(at),
    }));
  }

  private within(span: Span): Contents {
    const inside = this.found.filter(({ at }) => contains(span, at));
    return {
      words: this.code.normalised(span),
      assertions: inside.map(({ assertion }) => assertion),
    };
  }

  /** A test has the assertions of the helpers that it calls, in its own file or in another. */
  private reachedFrom(test: Block, shared: Helpers): Contents & Pick<Test, "body"> {
    const own = this.within(test);
    const body = withoutName(own.words, test.name);
    const reached = [{ ...own, words: body }];
    const names = new Set(own.words);
    for (const name of names) {
      for (const helper of this.helpers.get(name) ?? shared.get(name) ?? []) {
        reached.push(helper);
        for (const word of helper.words) names.add(word);
      }
    }
    const assertions = new Set(reached.flatMap((helper) => helper.assertions));
    return { body, words: reached.flatMap(({ words }) => words), assertions: [...assertions] };
  }

  private titleAt(at: number): string {
    const { groups, tests } = this.outline;
    const around = [...groups, ...tests].filter((block) => contains(block, at));
    return around.map(({ name }) => name).join(" > ");
  }
}

/** All of `trees` as one suite. */
export function readSuite(trees: SourceTree[]): Suite {
  const files = trees.map((tree) => new TestFile(tree));
  const helpers = files.flatMap((file) => [...file.helpers]);
  const shared = new Map(helpers.filter(([, all]) => all.some((it) => it.assertions.length > 0)));
  const tests = files.flatMap((file) => file.tests(shared));
  const reached = new Set(tests.flatMap(({ assertions }) => assertions));
  return {
    tests: [...tests, ...files.flatMap((file) => file.rest(reached))],
    focuses: files.flatMap((file) => file.focuses()),
  };
}
