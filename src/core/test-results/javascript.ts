// What node:test, tape, Mocha, Jest, Vitest and Bun print.
import { causeOf, failure, named, type Reader, sectionsOf, type TestResult } from "./result";

/** node:test reports a file that throws as it loads, or that is a plain script, as one test. */
const IS_A_FILE = /^\S+\.[cm]?[jt]sx?$/;

const upTo = (text: string, end: RegExp): string => text.split(end, 1)[0] ?? "";

function ofFileOrTest(name: string, message: string): TestResult {
  const cause = causeOf(message);
  return failure(name, IS_A_FILE.test(name) && cause !== "assertion" ? "load" : cause);
}

/** The entry of a suite, or of a test whose subtests have their own. */
const OF_A_SUITE = /^\s*(type: 'suite'|failureType: '(subtestsFailed|cancelledByParent)')/m;

/** Tape reports each assertion, under a comment with its test's name. */
function tapTests(output: string): TestResult[] {
  if (!/^(TAP version \d+|1\.\.\d+)$/m.test(output)) return [];
  const isTape = /^# tests \d+\n# pass {2}/m.test(output);
  let comments: string[] = [];
  return sectionsOf(output, /^ *(?:(ok|not ok) \d+(?: -)? ?|# )(.*)$/gm).flatMap(
    ({ groups: [status, text = ""], body }): TestResult | [] => {
      if (status === undefined) {
        comments.push(text);
        return [];
      }
      const [printed, title] = [comments.join("\n"), comments.at(-1)];
      if (!isTape) comments = [];
      const name = isTape
        ? (title ?? text)
        : text.replace(/ # .*/, "").replaceAll(/\\(?=[#\\])/g, "");
      if (OF_A_SUITE.test(body)) return [];
      if (/# *(skip|todo)/i.test(text)) return { name, outcome: "skipped" };
      if (status === "ok") return { name, outcome: "passed" };
      const message = upTo(body, /^\s*stack:/m).replaceAll(/^\s*location:.*/gm, "");
      return ofFileOrTest(
        name,
        IS_A_FILE.test(name) ? printed.replaceAll(/^Subtest.*/gm, "") : message,
      );
    },
  );
}

function specTests(output: string): TestResult[] {
  if (!/^ℹ tests \d/m.test(output)) return [];
  const [listing = "", ...failures] = output.split("✖ failing tests:");
  const failed = failures.flatMap((text) => sectionsOf(text, /^✖ (.*) \([\d.]+m?s\)$/gm));
  return [
    ...named(listing, /^ *✔ (.*) \([\d.]+m?s\)$/gm, "passed"),
    ...named(listing, /^ *﹣ (.*) \([\d.]+m?s\)/gm, "skipped"),
    ...failed.map(({ groups: [name = ""], body }) =>
      ofFileOrTest(name, IS_A_FILE.test(name) ? listing : upTo(body, /^(test at|ℹ) /m)),
    ),
  ];
}

export const nodeTest: Reader = {
  tests: (output) => [...tapTests(output), ...specTests(output)],
  passed: /^(?:#|ℹ) pass +(\d+)$/gm,
};

export const mocha: Reader = {
  tests(output) {
    if (!/^ +\d+ passing \(\d/m.test(output)) return [];
    const reports = output.split(/^ +\d+ failing$/m).slice(1);
    const failed = reports.flatMap((text) =>
      sectionsOf(text, /^ {2}\d+\) ((?:.+\n){0,20}?.*):$/gm),
    );
    return [
      ...named(output, /^ +[✔✓] (.*?)(?: \(\d+ms\))?$/gm, "passed"),
      ...named(upTo(output, /^ +\d+ passing/m), /^ +- (.*)$/gm, "skipped"),
      ...failed.map(({ groups: [title = ""], body }) =>
        failure(title.replaceAll(/\n\s*/g, " > "), causeOf(upTo(body, /^\s+at /m))),
      ),
    ];
  },
  passed: /^ +(\d+) passing \(\d/gm,
};

export const jest: Reader = {
  tests(output) {
    if (!/^Test Suites: /m.test(output)) return [];
    const failed = sectionsOf(output, /^(?: {2}● (.*)|(?:PASS|FAIL) .*|Test Suites: .*)$/gm);
    return [
      ...named(output, /^ +✓ (.*?)(?: \([\d.]+ m?s\))?$/gm, "passed"),
      ...named(output, /^ +(?:○ skipped|✎ todo) (.*)$/gm, "skipped"),
      ...failed.flatMap(({ groups: [title], body }) => {
        if (title === undefined || title === "Console") return [];
        const cause = title === "Test suite failed to run" ? "load" : causeOf(body);
        return failure(title.replaceAll(" › ", " > "), cause);
      }),
    ];
  },
  passed: /^Tests: +(?:\d+ \w+, )*(\d+) passed, \d+ total$/gm,
};

export const vitest: Reader = {
  tests(output) {
    if (!/^ +Test Files /m.test(output)) return [];
    const failed = sectionsOf(output, /^ FAIL {2}(.*)$/gm);
    return [
      ...named(output, /^ +✓ (.* > .*?)(?: \d+ms)?$/gm, "passed"),
      ...named(output, /^ +↓ (.* > .*)$/gm, "skipped"),
      ...failed.map(({ groups: [name = ""] }, at) => {
        // Tests that fail alike share one message, after the last of their names.
        const message = failed.slice(at).find(({ body }) => body.trim() !== "")?.body ?? "";
        return failure(name, name.includes(" > ") ? causeOf(upTo(message, /^ ❯ |⎯/m)) : "load");
      }),
    ];
  },
  passed: /^ +Tests +(?:\d+ \w+ \| )*(\d+) passed[ \w|]*\(\d+\)$/gm,
};

/** A failure's message comes before its name. */
export const bun: Reader = {
  tests(output) {
    const entries = sectionsOf(output, /^\((pass|fail|skip)\) (.*?)(?: \[[\d.]+ms\])?$/gm);
    return entries.map(({ groups: [status, name = ""] }, at) => {
      if (status !== "fail") return { name, outcome: status === "pass" ? "passed" : "skipped" };
      return failure(name, causeOf(entries[at - 1]?.body ?? upTo(output, /^\(fail\)/m)));
    });
  },
  passed: /^ +(\d+) pass$/gm,
};
