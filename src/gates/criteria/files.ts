import type { Tree } from "../../core/changes/tree";
import { pathMatcher } from "../../core/paths";
import { plural } from "../../core/text";
import { criteriaOf, type Criterion } from "../../core/contract";
import type { Gate } from "../gate";
import { within } from "../time-limit";
import { type Result, verdictOn } from "./verdict";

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
    const found = within(SEARCH_LIMIT_MS, () => ({ place: firstMatch(texts, pattern) }));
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
  async judge({ assignment: { criteria: texts }, after }) {
    const results: Result[] = [];
    for (const criterion of criteriaOf(texts)) results.push(...(await resultOf(criterion, after)));
    if (results.length > 0) return verdictOn(texts, results);
    return { kind: "skipped", because: "No criterion names a file or a pattern." };
  },
};
