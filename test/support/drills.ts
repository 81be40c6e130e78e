import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Scratch } from "../../src/drills/scratch";
import { openProject } from "../../src/engine/state/project-context";
import { readTip } from "../../src/git/repository";
import type { Shop } from "./shop";

export const SUM_PROJECT = {
  "src/aside.cjs": "exports.aside = 1;\n",
  "src/sum.cjs": "exports.sum = (a, b) => a + b;\n",
  "test/sum.cjs": 'require("assert").equal(require("../src/sum.cjs").sum(1, 2), 3);\n',
};

/** Runs one part of a drill, which spares the time that the gates' own drills take. */
export async function drillPart(shop: Shop, part, signal = new AbortController().signal) {
  const operator = openProject(shop.context, shop.projectId);
  const tip = await readTip(operator.repository, "main");
  const scratch = await Scratch.open(operator);
  const findings = [];
  try {
    for await (const finding of part({ operator, tip, scratch, signal, say() {} }))
      findings.push(finding);
  } finally {
    await scratch.close();
  }
  return findings;
}

export const outcomes = (findings) => findings.map(({ outcome }) => outcome);

/** All that a drill must leave as it found it. */
export function traces({ repo, context }: Shop) {
  return {
    refs: repo.git("for-each-ref"),
    worktrees: repo.git("worktree", "list", "--porcelain"),
    status: repo.git("status", "--porcelain", "--ignored"),
    folders: readdirSync(context.home.worktrees),
    records: readdirSync(context.home.state, { recursive: true }).filter((path) =>
      String(path).startsWith(join("drills", "scratch")),
    ),
  };
}
