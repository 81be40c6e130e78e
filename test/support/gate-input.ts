import { join } from "node:path";
import * as z from "zod";
import { gateRulesShape } from "../../src/config/gate-rules";
import { treeOf } from "../../src/core/changes/tree";
import { checkout } from "./machine";

function fileDiff(path, old, now) {
  const rows = (sign, text) => text?.split("\n").map((line) => sign + line) ?? [];
  const status = old === undefined ? "added" : now === undefined ? "deleted" : "modified";
  const patch = ["diff --git", "@@ -1 +1 @@", ...rows("-", old), ...rows("+", now)].join("\n");
  return { path, status, patch };
}

/** A change between two sets of files, with each changed file as one hunk. The drills use real git. */
export function gateInput(before, after, { config = {}, rules = {} } = {}) {
  const paths = Object.keys({ ...before, ...after }).filter((it) => before[it] !== after[it]);
  return {
    assignment: { id: 1, title: "T", body: "", criteria: [], allow: [], messages: [] },
    report: null,
    rules: { ...z.object(gateRulesShape).parse(config), checks: {}, softChecks: {}, ...rules },
    before: treeOf("before", before),
    after: treeOf("after", after),
    filesWith: async (pattern) =>
      Object.keys(before).filter((path) => new RegExp(pattern, "i").test(before[path])),
    diff: async () => paths.map((path) => fileDiff(path, before[path], after[path])),
    dist: join(checkout, "dist"),
    results: [],
  };
}
