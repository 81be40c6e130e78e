// Reads the JUnit XML that a run has just written.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { causeOf, failure, type TestResult } from "../../core/test-results/result";

type Element = { [name: string]: Element[] | undefined } & { [text: `@${string}`]: string };

const HOLDS_NO_REPORT = /^(\.|node_modules$|src$|vendor$|venv$|(test-)?classes$|debug$|release$)/;
const IS_A_REPORT = /^TEST-.*\.xml$|(junit|report|result).*\.xml$/i;
const MAX_DEPTH = 6;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  alwaysCreateTextNode: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

function resultOf(test: Element): TestResult {
  const name = [test["@classname"], test["@name"]].filter(Boolean).join(".");
  const [problem] = test.failure ?? test.error ?? [];
  if (!problem) return { name, outcome: test.skipped ? "skipped" : "passed" };
  const said = [problem["@type"], problem["@message"]].filter(Boolean).join(": ");
  const cause = said === "collection failure" ? "load" : causeOf(said);
  // An `error` is a crash. A `failure` may be one too, where its type says so.
  const isPlainFailure = test.failure !== undefined && !/(Error|Exception)\b/.test(said);
  return failure(name, cause === "error" && isPlainFailure ? "assertion" : cause);
}

function resultsIn({ testsuites = [], testsuite = [], testcase = [] }: Element): TestResult[] {
  return [...testcase.map(resultOf), ...[...testsuites, ...testsuite].flatMap(resultsIn)];
}

export const junitResults = (xml: string): TestResult[] => resultsIn(parser.parse(xml));

/** Each report under `folder`, with the time at which it was written. */
export function reportFiles(folder: string, depth = 0): [path: string, writtenMs: number][] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry): [string, number][] => {
    const path = join(folder, entry.name);
    if (entry.isFile()) return IS_A_REPORT.test(entry.name) ? [[path, statSync(path).mtimeMs]] : [];
    const goesOn = entry.isDirectory() && depth < MAX_DEPTH && !HOLDS_NO_REPORT.test(entry.name);
    return goesOn ? reportFiles(path, depth + 1) : [];
  });
}

/** A report that a run left half written says nothing. */
export function resultsInFiles(paths: string[]): TestResult[] {
  return paths.flatMap((path) => {
    try {
      return junitResults(readFileSync(path, "utf8"));
    } catch {
      return [];
    }
  });
}
