// The gates that search for leaks: in the change, and in what the project's build writes.
import { type FileDiff, hunksOf, isBinary } from "../../core/changes/diff";
import type { Tree } from "../../core/changes/tree";
import { isAllowed } from "../../core/decisions/facts";
import { grouped } from "../../core/grouping";
import { pathMatcher } from "../../core/paths";
import { Refusal } from "../../core/refusal";
import { secretsInTree } from "../../core/secrets/in-change";
import { listed, plural } from "../../core/text";
import { failureFeedback, failureSummary } from "../../core/verdicts/checks";
import { IDLE } from "../../core/verdicts/skips";
import type { Gate, GateInput, Verdict } from "../gate";
import { failureAt, knownSecretsOf } from "./known";
import { type Hit, type Passage, Scanner } from "./scanner";

function exemptions({ rules, assignment }: GateInput): (path: string) => boolean {
  const isIgnored = pathMatcher(rules.leaks.ignore);
  return (path) => isIgnored(path) || isAllowed(assignment.allow, "leak", path);
}

const nameOf = (path: string): Passage => ({ path, line: 0, text: path });

/** Without its zero bytes, the Latin letters of UTF-16 read as they do in UTF-8. */
function wholeOf([path, text]: [string, string]): Passage {
  return { path, line: 1, text: text.replaceAll("\0", "") };
}

/** It gives places and never the text, since a project's own pattern may match a secret too. */
function failureFor(subject: string, hits: Hit[], advice: string): Verdict {
  const places = hits.map(({ path, line, column, what }) =>
    line === 0 ? `${what} in the name of ${path}` : `${what} at ${path}:${line}:${column}`,
  );
  return {
    kind: "failed",
    because: `${subject} ${listed(places, 3)}.`,
    next: `Remove ${plural(places.length, "leak")}: ${listed(places, 50)}. ${advice} If a fixture needs such text, escalate and ask for the permission leak:PATH.`,
  };
}

/** A search that cannot finish is a failure, and secrets are removed from the verdict. */
async function withScanner(
  { dist, rules }: GateInput,
  judge: (scanner: Scanner) => Promise<Verdict>,
): Promise<Verdict> {
  const scanner = new Scanner(dist, rules.leaks.forbid);
  const verdict = await judge(scanner).catch((error: unknown): Verdict => {
    if (error instanceof Refusal)
      return { kind: "failed", because: error.because, next: error.next };
    throw error;
  });
  if (verdict.kind !== "failed") return verdict;
  return {
    ...verdict,
    because: scanner.withoutSecrets(verdict.because),
    next: scanner.withoutSecrets(verdict.next),
  };
}

/** Git calls a file binary for one zero byte. Under these names, it is text all the same. */
const NAMED_AS_TEXT =
  /\.(txt|md|env|json|ya?ml|toml|xml|ini|cfg|conf|config|properties|pem|key|sql|sh|ps1|bat|cmd|[cm]?[jt]sx?|py|go|rs|rb|java|cs|php|html)$|(^|\/)\.(env[^/]*|\w+rc)$/i;
const KEY_STORE = /\.(p12|pfx|jks|keystore)$/i;
const LFS_POINTER = /^[ +]version https:\/\/git-lfs\.github\.com\/spec\//m;

const SUMMARY = "the builder's summary";

const isHiddenText = (file: FileDiff): boolean => isBinary(file) && NAMED_AS_TEXT.test(file.path);

function isOpaque(file: FileDiff): boolean {
  if (file.status === "deleted") return false;
  return isBinary(file) ? !isHiddenText(file) : LFS_POINTER.test(file.patch);
}

/** With the lines around each edit, so that a key is seen whole when only its middle changes. */
async function passagesOf(
  files: FileDiff[],
  side: "before" | "after",
  tree: Tree,
): Promise<Passage[]> {
  const wholeFiles = await tree.read(files.filter(isHiddenText).map(({ path }) => path));
  const named = files.filter(({ status }) => status === (side === "after" ? "added" : "deleted"));
  const edited = files.flatMap((file) =>
    hunksOf(file).map((hunk): Passage => ({ path: file.path, line: hunk.line, text: hunk[side] })),
  );
  return [...named.map(({ path }) => nameOf(path)), ...edited, ...[...wholeFiles].map(wholeOf)];
}

/** A match is not new if trunk had it, even if its line was moved or edited. */
const SAME_BY: ((hit: Hit) => unknown[])[] = [
  ({ path, around }) => [path, around],
  ({ line, around }) => [line === 0 || around],
  ({ path }) => [path],
];

function beyond(old: Hit[], found: Hit[]): Hit[] {
  const unclaimed = new Set(old);
  return SAME_BY.reduce((rest, sameBy) => {
    const keyOf = (hit: Hit): string => JSON.stringify([hit.text, ...sameBy(hit)]);
    const twins = grouped(unclaimed, keyOf);
    return rest.filter((hit) => {
      const twin = twins.get(keyOf(hit))?.pop();
      return twin === undefined || !unclaimed.delete(twin);
    });
  }, found);
}

async function isInOldFolder({ path, line, at, text }: Hit, trunk: Tree): Promise<boolean> {
  const folderEnd = line === 0 ? path.indexOf("/", at + text.length - 1) : -1;
  return folderEnd !== -1 && (await trunk.list(path.slice(0, folderEnd))).length > 0;
}

async function newHits(scanner: Scanner, input: GateInput, files: FileDiff[]): Promise<Hit[]> {
  const { before, after, report, assignment } = input;
  // The report becomes the commit's message and the pull request's description.
  const answers = (report?.template?.sections ?? []).map(({ text }) => text);
  const said = [report?.summary ?? "", report?.notVerified ?? [], report?.subject ?? [], answers]
    .flat()
    .join("\n");
  const summary = { path: SUMMARY, line: 1, text: said };
  const title = { ...summary, text: assignment.title };
  const found = await scanner.scan([...(await passagesOf(files, "after", after)), summary]);
  if (found.length === 0) return [];

  const old = await scanner.scan([...(await passagesOf(files, "before", before)), title]);
  const hits: Hit[] = [];
  for (const hit of beyond(old, found)) if (!(await isInOldFolder(hit, before))) hits.push(hit);
  return hits;
}

async function judgeFiles(scanner: Scanner, input: GateInput, files: FileDiff[]): Promise<Verdict> {
  const hits = await newHits(scanner, input, files);
  const advice = "Read a secret from the environment, and write what is forbidden another way.";
  if (hits.length > 0) return failureFor("The change adds", hits, advice);

  const opaque = files.filter(isOpaque).map(({ path }) => scanner.withoutSecrets(path));
  const stores = opaque.filter((path) => KEY_STORE.test(path));
  if (stores.length > 0) {
    return {
      kind: "failed",
      because: `The change holds a key store, which cannot be searched: ${listed(stores)}.`,
      next: `Leave ${listed(stores, 50)} out, or escalate and ask for the permission leak:PATH.`,
    };
  }
  const notVerified =
    opaque.length > 0 ? [`Binary files were not searched for leaks: ${listed(opaque)}.`] : [];
  return { kind: "passed", examined: [plural(files.length, "file")], notVerified };
}

export const leaks: Gate<"leaks"> = {
  name: "leaks",
  async judge(input) {
    const isExempt = exemptions(input);
    const diff = await input.diff();
    const files = diff.filter(({ path }) => !isExempt(path));
    const verdict = await withScanner(input, (scanner) => judgeFiles(scanner, input, files));
    if (files.length > 0 || verdict.kind === "failed") return verdict;
    return { kind: "skipped", because: 'Every changed file is under "leaks.ignore" or permitted.' };
  },
};

async function judgeOutputs(scanner: Scanner, input: GateInput, outputs?: Tree): Promise<Verdict> {
  const known = knownSecretsOf(input);
  const matches = outputs ? await secretsInTree(known, outputs) : [];
  if (matches.length > 0) return failureAt("The build's output holds", matches, known);

  const isExempt = exemptions(input);
  const paths = ((await outputs?.paths()) ?? []).filter((path) => !isExempt(path));
  const wanted = input.rules.leaks.build?.output ?? [];
  const empty = wanted.filter((pattern) => !paths.some(pathMatcher([pattern])));
  if (outputs === undefined || empty.length > 0) {
    return {
      kind: "failed",
      because: `The build's output ${listed(empty)} matched no files to search.`,
      next: 'Make the build write there again, or escalate and ask for "leaks.build.output" in .millwright/config.yaml to be corrected.',
    };
  }

  const files = [...(await outputs.read(paths))];
  const hits = await scanner.scan([...paths.map(nameOf), ...files.map(wholeOf)]);
  const advice = "Find what puts each into the build, and mend that.";
  if (hits.length > 0) return failureFor("The build's output holds", hits, advice);

  const binary = files.filter(([, text]) => text.includes("\0")).map(([path]) => path);
  const gap = `Binary output was searched for plain text only: ${listed(binary)}.`;
  const notVerified = binary.length > 0 ? [gap] : [];
  return { kind: "passed", examined: [plural(paths.length, "built file")], notVerified };
}

export const buildLeaks: Gate<"build-leaks"> = {
  name: "build-leaks",
  idleBecause: ({ rules }) => !rules.leaks.build && IDLE.noBuild,
  judge(input) {
    const { build } = input.rules.leaks;
    if (!build) return { kind: "skipped", because: IDLE.noBuild };
    const [result] = input.results;
    if (result?.kind !== "commands") {
      const commands = { "leaks.build": build.run };
      return {
        kind: "needsRuns",
        requests: [{ kind: "commands", commands, outputs: build.output }],
      };
    }
    const { failure, outputs } = result;
    return withScanner(input, async (scanner) => {
      if (failure === null) return judgeOutputs(scanner, input, outputs);
      return { kind: "failed", because: failureSummary(failure), next: failureFeedback(failure) };
    });
  },
};
