// What a change does to the values that older tests expect.
import { around, childAt, partsOf, type SourceTree, type SyntaxNode } from "../../code/source-tree";
import type { Assertion } from "../../code/tests/assertions";
import { Code, isLiteral, isName } from "../../code/tests/code";
import { likeness, minus } from "../../code/tests/pairing";
import type { Test } from "../../code/tests/suite";
import { addedLines, type FileDiff, hunksOf } from "../../core/changes/diff";
import { quoted } from "../weakened-tests/weakening";
import type { Sides } from "./changed-code";

/** A task that names one of `values` has asked for it. `text` completes "It …". */
export type Edited = { path: string; line?: number; text: string; values: string[] };

type Written = Pick<Assertion, "words" | "text">;

const IS_A_VALUE =
  /^(true|false|null|undefined|None|nil|not|!|!==?|[<>]=?|-)$|^(assert|toBe)?(True|False|Truthy|Falsy|Null|Not\w*)$/;
const MIN_LIKENESS = 0.6;

const IS_A_CONSTANT = /^[A-Z][A-Z\d_]+$|^Err[A-Z]|[a-z](Error|Exception|Warning)$/;

/** The last may also be a member of an enumeration, as in `Status.Denied`. */
const isValue = (word: string, at: number, words: string[]): boolean =>
  isLiteral(word) ||
  IS_A_VALUE.test(word) ||
  IS_A_CONSTANT.test(word) ||
  (at === words.length - 1 && /^[A-Z]/.test(word) && /^[A-Z]/.test(words[at - 2] ?? ""));

const valuesOf = ({ words }: Written): string[] => words.filter(isValue);
const namesOf = ({ words }: Written): Set<string> =>
  new Set(words.filter((word, at) => isName(word) && !isValue(word, at, words)));
const lostValues = (old: Written, now: Written): string[] =>
  minus(valuesOf(old), valuesOf(now), String);

function closest<T>(among: T[], score: (one: T) => number, least: number): T | undefined {
  const scored = among.map((one) => ({ one, own: score(one) })).filter(({ own }) => own >= least);
  return scored.toSorted((a, b) => b.own - a.own)[0]?.one;
}

const byWords =
  (old: Written) =>
  (now: Written): number =>
    likeness(new Set(old.words), new Set(now.words));

function replaced(old: Written, now: Written): Pick<Edited, "text" | "values"> {
  return {
    text: `changes ${quoted(old.text)} to ${quoted(now.text)}`,
    values: lostValues(now, old),
  };
}

export function editedAssertions(pairs: Map<Test, Test>, after: Test[], code: Sides): Edited[] {
  const [had, has] = [code.before, code.after].map(
    (trees) => new Set(trees.flatMap(({ text }) => text.match(/\w+/g) ?? [])),
  );
  const isRenamed = (value: string): boolean =>
    IS_A_CONSTANT.test(value) && had?.has(value) === true && !has?.has(value);
  const kept = new Set(after.flatMap(({ assertions }) => assertions.map(({ key }) => key)));
  const told = new Set<Assertion>();
  return [...pairs].flatMap(([old, now]) => {
    const gained = minus(now.assertions, old.assertions, ({ key }) => key);
    return old.assertions.flatMap((lost) => {
      if (kept.has(lost.key) || told.has(lost)) return [];
      told.add(lost);
      const alike = gained.filter((one) => likeness(namesOf(lost), namesOf(one)) >= MIN_LIKENESS);
      const untold = alike.filter((one) => !told.has(one));
      const gain = closest(untold.length > 0 ? untold : alike, byWords(lost), 0);
      if (!gain) return [];
      told.add(gain);
      // A further argument changes no expectation, though a further item of a list does.
      const [gone, come] = [
        lostValues(lost, gain).filter((one) => !isRenamed(one)),
        lostValues(gain, lost),
      ];
      const hasGrown =
        come.length > lostValues(lost, gain).length && likeness(namesOf(lost), namesOf(gain)) === 1;
      // A value may only have been given a name.
      const isNamed =
        come.every(isName) && gone.every((one) => isLiteral(one) && now.words.includes(one));
      const isEdited = (gone.length > 0 && !isNamed) || hasGrown;
      return isEdited ? { path: now.path, line: now.line, ...replaced(lost, gain) } : [];
    });
  });
}

const LIST =
  /^(array|list|tuple|literal_value|array_expression|(element_value_)?array_initializer)$/;
const LOOPS_OVER =
  /(\b(of|in|range)\s+&?|\b(each|for|Source)\s*\(\s*(\w+\s*=\s*)?|parametrize\([^()]*,\s*|\b\w+ : )$/;
const LOOK_BACK_CHARACTERS = 200;

function isLoopedOver(tree: SourceTree, node: SyntaxNode): boolean {
  const before = tree.text.slice(Math.max(0, node.start - LOOK_BACK_CHARACTERS), node.start);
  return (
    LOOPS_OVER.test(before) ||
    /^\s*\.(forEach|iter)\(/.test(tree.text.slice(node.end, node.end + 20))
  );
}

const DECLARES =
  /^(variable_declarator|assignment|short_var_declaration|(var|const)_spec|let_declaration)$/;

const declaredName = (tree: SourceTree, node: SyntaxNode | undefined): string =>
  tree.textOf(childAt(node, "name") ?? childAt(node, "left") ?? childAt(node, "pattern"));

/** The rows of tables that tests loop over, and the variables that hold an expected value. */
function rowsIn(tree: SourceTree): (Written & { line: number })[] {
  const looped = tree.ofType(/^identifier$/).filter((node) => isLoopedOver(tree, node));
  const names = new Set(looped.map((node) => tree.textOf(node)));
  const isTable = (list: SyntaxNode): boolean => {
    const whole =
      around(
        list,
        ({ parent }) =>
          !/^(composite_literal|expression_list|(as|reference)_expression)$/.test(
            parent?.type ?? "",
          ),
      ) ?? list;
    const isDeclared = DECLARES.test(whole.parent?.type ?? "");
    return isLoopedOver(tree, whole) || (isDeclared && names.has(declaredName(tree, whole.parent)));
  };
  const rows = [
    ...tree.ofType(LIST).filter(isTable).flatMap(partsOf),
    ...tree
      .ofType(/^attribute_item$/)
      .filter((node) => /^#\[(test_)?case\b/.test(tree.textOf(node))),
    ...tree.ofType(DECLARES).filter((node) => /^(expect|want)/i.test(declaredName(tree, node))),
  ];
  const code = new Code(tree);
  return rows.map((node) => ({
    words: code.normalised(code.spanOf(node)),
    text: tree.textOf(node),
    line: tree.lineAt(node.start),
  }));
}

/** The rows of a test that is deleted whole are left to the gate on weakened tests. */
export function editedRows({ before, after }: Sides, deleted: Test[]): Edited[] {
  const rowsOf = (trees: SourceTree[]): (Written & { path: string; line: number })[] =>
    trees.flatMap((tree) => rowsIn(tree).map((row) => ({ ...row, path: tree.path })));
  const [old, now] = [rowsOf(before), rowsOf(after)];
  const keyOf = ({ words }: Written): string => words.join(" ");
  const gained = minus(now, old, keyOf);
  const kept = new Set(now.map(keyOf));
  const remaining = new Set(after.map(({ path }) => path));
  return old.flatMap((lost) => {
    const { path, line } = lost;
    const holdsIt = (test: Test): boolean =>
      test.path === path && test.line <= line && line <= test.lastLine;
    if (kept.has(keyOf(lost)) || !remaining.has(path) || deleted.some(holdsIt)) return [];
    // It has gained a column, or only its names have changed.
    if (gained.some((one) => lostValues(lost, one).length === 0)) return [];
    const gain = closest(gained, byWords(lost), MIN_LIKENESS);
    if (gain) return { path: gain.path, line: gain.line, ...replaced(lost, gain) };
    return { path, text: `drops the row ${quoted(lost.text)}`, values: valuesOf(lost) };
  });
}

export const isSnapshot = (path: string): boolean =>
  /(^|\/)__snapshots__\/|\.(snap|snapshot|golden|ambr|expected|approved\.\w+)$/i.test(path);

/** One that only gains entries expects all that it did before. */
export function editedSnapshots(diff: FileDiff[]): Edited[] {
  return diff.flatMap((file) => {
    if (!isSnapshot(file.path) || file.status !== "modified") return [];
    const linesOf = (side: "before" | "after"): string[] =>
      hunksOf(file).flatMap((hunk) => hunk[side].split("\n").map((line) => line.trim()));
    const [old, now] = [linesOf("before"), linesOf("after")];
    const [lost, gained] = [minus(old, now, String), minus(now, old, String)];
    const addsEntry = gained.some((line) => /^(exports\[|# name:)/.test(line));
    if (lost.length === 0 && (addsEntry || (gained.length === 0 && old.length > 0))) return [];
    const wordsIn = (lines: string[]): string[] => lines.join(" ").match(/[\p{L}\p{N}]+/gu) ?? [];
    const values = minus(wordsIn(gained), wordsIn(lost), String);
    const line = addedLines(file)[0]?.line;
    // One word among many that the task happens to use would say nothing.
    return {
      path: file.path,
      line,
      text: "rewrites a snapshot",
      values: values.length <= 2 ? values : [],
    };
  });
}
