// What pytest, unittest, `go test`, Cargo, Maven and Gradle print.
import { causeOf, failure, named, type Reader, sectionsOf, type TestResult } from "./result";

export const pytest: Reader = {
  tests(output) {
    const summary = /^(PASSED|FAILED|ERROR) (\S+\.py(?:::[^\s[]+(?:\[.*?\])?)?)(?: - (.*))?$/gm;
    return [...output.matchAll(summary)].map(([, status, name = "", message = ""]): TestResult => {
      if (status === "PASSED") return { name, outcome: "passed" };
      return failure(name, name.includes("::") ? causeOf(message) : "load");
    });
  },
  passed: /^(?:=+ )?(?:\d+ \w+, )*(\d+) passed(?:, \d+ [a-z ]+)* in \d[\d.]*s/gm,
};

export const unittest: Reader = {
  tests: (output) =>
    sectionsOf(output, /^={70}\n(FAIL|ERROR): (\S+)(.*)$/gm).map(
      ({ groups: [status, name = "", place = ""], body }) => {
        if (place.includes("_FailedTest")) return failure(name, "load");
        const isMissing = causeOf(body.replaceAll(/^ .*/gm, "")) === "missing";
        return failure(name, status === "FAIL" ? "assertion" : isMissing ? "missing" : "error");
      },
    ),
  passed: /^Ran (\d+) tests? in .*\n\nOK$/gm,
};

export const goTest: Reader = {
  tests(output) {
    const ended = sectionsOf(output, /^(?:--- (PASS|FAIL|SKIP): (\S+) \(|(?:ok |FAIL)\s+\S+\s)/gm);
    const unbuilt = [...output.matchAll(/^FAIL\s+(\S+) \[(?:build|setup) failed\]/gm)];
    return [
      ...ended.flatMap(({ groups: [status, name], body }): TestResult | [] => {
        if (name === undefined) return [];
        if (status === "FAIL") return failure(name, /^panic: /m.test(body) ? "error" : "assertion");
        return { name, outcome: status === "PASS" ? "passed" : "skipped" };
      }),
      ...unbuilt.map(([, name = ""]) => failure(name, "load")),
    ];
  },
  // It prints no total. A subtest is indented, and counts as part of its parent.
  passed: /^--- PASS: /gm,
};

/** An `assert!` with a message prints only that, so a panic counts as one unless it is among these. */
const RUST_CRASH =
  /^(called `(Option|Result)::|index out of|attempt to |internal error|not (yet )?implemented|Error: )|out of (range|bounds)/m;

export const cargoTest: Reader = {
  tests(output) {
    const messages = new Map(
      sectionsOf(output, /^---- (.*) stdout ----$/gm).map(({ groups, body }) => [groups[0], body]),
    );
    const failed = [...output.matchAll(/^test (.*?)(?: - should panic)? \.\.\. FAILED$/gm)];
    const unbuilt = [...output.matchAll(/^error: could not compile `(.*?)`/gm)];
    return [
      ...named(output, /^test (.*?)(?: - should panic)? \.\.\. ok$/gm, "passed"),
      ...named(output, /^test (.*) \.\.\. ignored/gm, "skipped"),
      ...failed.map(([, name = ""]) => {
        const message = messages.get(name) ?? "";
        if (message.includes("Couldn't compile the test")) return failure(name, "load");
        return failure(name, RUST_CRASH.test(message) ? "error" : "assertion");
      }),
      ...unbuilt.map(([, name = ""]) => failure(name, "load")),
    ];
  },
  passed: /^test result: ok\. (\d+) passed;/gm,
};

/** Maven and Gradle. Their JUnit XML says more, but only to a program that can read the worktree. */
export const javaBuild: Reader = {
  tests(output) {
    const maven = /^\[ERROR\] (?!Tests run)(\S+).* <<< (?:FAILURE|ERROR)!\n(.*)/gm;
    const gradle = /^(\S+ > .*) FAILED\n(.*)/gm;
    const isUnbuilt = /^\[ERROR\] COMPILATION ERROR|^> Compilation failed/m.test(output);
    return [
      ...[...output.matchAll(maven), ...output.matchAll(gradle)].map(([, name = "", said = ""]) =>
        failure(name, causeOf(said)),
      ),
      ...(isUnbuilt ? [failure("compilation", "load")] : []),
    ];
  },
  passed: /^\[\w+\] Tests run: (\d+), Failures: 0, Errors: 0, Skipped: \d+$/gm,
};
