// What a test runner said of one test, in terms that are the same for every runner.

/**
 * Why a test failed. `missing` is a name or a file that is not there, and `load` a file that did not
 * compile or load, so that its tests never ran. `error` is any other crash.
 */
export const causes = ["assertion", "error", "missing", "load"] as const;
export type Cause = (typeof causes)[number];

export type TestResult =
  | { name: string; outcome: "passed" | "skipped" }
  | { name: string; outcome: "failed"; cause: Cause };

export type Reader = {
  /** A runner may name only the tests that fail. */
  tests(output: string): TestResult[];
  /** A match's first group is a count of tests that passed. One with no group is one test. */
  passed: RegExp;
};

const MISSING = new RegExp(
  [
    /is not (a function|a constructor)|Cannot find (module|package)|does not provide an export/,
    /\b(Import|ModuleNotFound|FileNotFound|Syntax)Error\b|\bENOENT\b|[Nn]o such file/,
    /(?<!'NoneType' object )has no attribute|unexpected keyword argument|positional arguments? but/,
    /NoSuch(Method|Field)|ClassNotFound|NoClassDefFound|: not found$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "m",
);
const ASSERTION =
  /\b(Assertion(Failed)?Error|ERR_ASSERTION|ComparisonFailure)\b|^(assert |Failed: )|\bexpect\(|^\s*(operator|Expected( \w+)?|Difference( \(.*)?):|Snapshot .*mismatch|Wanted but|expected \S+ .*", got /m;
/** An assertion that a call throws also fails if there is nothing to call. */
const NOTHING_TO_CALL = /TypeError.* is not a (function|constructor)/;
/** Quoted source and stack frames, which mention assertions whatever went wrong. */
const NOT_THE_MESSAGE = /^[ \t]*(>?[ \t]*\d+ ?\||at |❯ ).*$/gm;
const MAX_MESSAGE_CHARACTERS = 20_000;

export function causeOf(message: string): Cause {
  const said = message.slice(0, MAX_MESSAGE_CHARACTERS).replaceAll(NOT_THE_MESSAGE, "");
  if (ASSERTION.test(said) && !NOTHING_TO_CALL.test(said)) return "assertion";
  return MISSING.test(said) ? "missing" : "error";
}

export function failure(name: string, cause: Cause): TestResult {
  return { name: name.trim(), outcome: "failed", cause };
}

/** Each match of `heading`, with the text up to the next. */
export function sectionsOf(
  output: string,
  heading: RegExp,
): { groups: (string | undefined)[]; body: string }[] {
  const found = [...output.matchAll(heading)];
  return found.map((match, at) => ({
    groups: match.slice(1),
    body: output.slice(match.index + match[0].length, found[at + 1]?.index),
  }));
}

export function named(
  output: string,
  pattern: RegExp,
  outcome: "passed" | "skipped",
): TestResult[] {
  return [...output.matchAll(pattern)].map(([, name = ""]) => ({ name, outcome }));
}
