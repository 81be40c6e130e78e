// The two gates on acceptance criteria that need no model: files and patterns, and commands.
import type { Tree } from "../core/changes/tree";
import { criteriaOf, type Criterion } from "../core/contract";
import { bullets } from "../core/markdown";
import { pathMatcher } from "../core/paths";
import { plural } from "../core/text";
import { failureOutput, failureSummary, flakyNotes } from "../core/verdicts/checks";
import type { Notes } from "../core/verdicts/notes";
import { IDLE } from "../core/verdicts/skips";
import type { Gate, Verdict } from "./gate";
import { withTimeLimit } from "./time-limit";

type Result = NonNullable<Notes["criteria"]>[number];

function verdictOn(texts: string[], criteria: Result[], output = ""): Verdict {
  const unmet = criteria
    .filter(({ met }) => !met)
    .map(({ id, evidence }) => `Criterion ${id} is not met (${texts[id - 1]}). ${evidence}`);
  const [because] = unmet;
  if (because === undefined) {
    const examined = criteria.map(({ id }) => id).join(", ");
    return { kind: "passed", examined: [`criterion ${examined}`], criteria };
  }
  const next = `Meet each criterion, or escalate if one is mistaken.\n\n${bullets(unmet)}\n\n${output}`;
  return { kind: "failed", because, next: next.trim(), criteria };
}

type Search = Extract<Criterion, { pattern: RegExp }>;

const FILES_PER_READ = 500;
const SEARCH_LIMIT_MS = 2000;

function firstMatch(texts: Map<string, string>, pattern: RegExp): string | undefined {
  for (const [path, saved] of texts) {
    const text = saved.replaceAll("\r\n", "\n");
    const at = text.search(pattern);
    if (at >= 0) return `${path}:${text.slice(0, at).split("\n").length}`;
  }
  return undefined;
}

async function search({ id, kind, pattern }: Search, tree: Tree, paths: string[]): Promise<Result> {
  for (let start = 0; start < paths.length; start += FILES_PER_READ) {
    const texts = await tree.read(paths.slice(start, start + FILES_PER_READ));
    const found = withTimeLimit(SEARCH_LIMIT_MS, () => ({ place: firstMatch(texts, pattern) }));
    if (!found) return { id, met: false, evidence: "Its pattern took too long to search for." };
    if (found.place) return { id, met: kind === "present", evidence: `It is at ${found.place}.` };
  }
  return { id, met: kind === "absent", evidence: `It is not in ${plural(paths.length, "file")}.` };
}

async function resultOf(criterion: Criterion, tree: Tree): Promise<Result[]> {
  const { id } = criterion;
  if (criterion.kind === "malformed")
    return [{ id, met: false, evidence: `It ${criterion.fault}.` }];
  if (!("where" in criterion)) return [];
  const paths = (await tree.paths()).filter(pathMatcher([criterion.where]));
  // Text is absent from no files at all, but that shows nothing.
  if (paths.length === 0)
    return [{ id, met: false, evidence: `No file matches ${criterion.where}.` }];
  if (criterion.kind === "exists") return [{ id, met: true, evidence: `${paths[0]} exists.` }];
  return [await search(criterion, tree, paths)];
}

export const criteria: Gate<"criteria"> = {
  name: "criteria",
  idleBecause: ({ assignment }) =>
    !criteriaOf(assignment.criteria).some((one) => one.kind === "malformed" || "where" in one) &&
    IDLE.noFileCriterion,
  async judge({ assignment: { criteria: texts }, after }) {
    const results: Result[] = [];
    for (const criterion of criteriaOf(texts)) results.push(...(await resultOf(criterion, after)));
    if (results.length > 0) return verdictOn(texts, results);
    return { kind: "skipped", because: IDLE.noFileCriterion };
  },
};

export const criteriaCommands: Gate<"criteria-commands"> = {
  name: "criteria-commands",
  idleBecause: ({ assignment }) =>
    !criteriaOf(assignment.criteria).some(({ kind }) => kind === "run") && IDLE.noCommandCriterion,
  judge({ assignment: { criteria: texts }, results: [result] }) {
    const own = criteriaOf(texts).filter((criterion) => criterion.kind === "run");
    if (own.length === 0) return { kind: "skipped", because: IDLE.noCommandCriterion };
    const nameOf = (id: number): string => `criterion ${id}`;
    if (result?.kind !== "commands") {
      const commands = Object.fromEntries(own.map(({ id, command }) => [nameOf(id), command]));
      return { kind: "needsRuns", requests: [{ kind: "commands", commands, likeChecks: true }] };
    }
    const { failure, flaky } = result;
    const passed = own.map(({ id }) => ({ id, met: true, evidence: "The engine ran it." }));
    if (failure === null) return { ...verdictOn(texts, passed), ...(flaky && flakyNotes(flaky)) };
    // A failed set-up stops the first command from running.
    const at = Math.max(
      own.findIndex(({ id }) => nameOf(id) === failure.check),
      0,
    );
    const failed = { id: own[at]?.id ?? 0, met: false, evidence: failureSummary(failure) };
    return verdictOn(texts, [...passed.slice(0, at), failed], failureOutput(failure));
  },
};
