// Puts a repository's real commits through the gates that only read a change.
import { NO_BROWSER_FILES } from "../../src/core/browser/plan";
import { type Colour, floorOf } from "../../src/core/decisions/facts";
import type { Change } from "../../src/core/tasks/task";
import type { Rules } from "../../src/core/verdicts/rules";
import type { Gate, GateInput, GateResult } from "../../src/gates/gate";
import { fileDiffs } from "../../src/git/diffs";
import type { Repository } from "../../src/git/repository";
import { linksIn } from "../../src/git/tree-entries";
import { filesWith, treeAt } from "../../src/git/trees";

export type Commit = Change & { subject: string };
export type Block = {
  commit: string;
  subject: string;
  gate: string;
  said: string[];
  /** The least colour of its ballot, or "failed" where the change goes back to its builder. */
  outcome: Colour | "failed";
};
export type Bench = { repository: Repository; gates: Gate[]; rules: Rules; dist: string };

/** Newest first. A commit with no parent is no change to a trunk, so it is left out. */
export async function commitsFrom(
  { git }: Repository,
  from: string,
  count: number,
  /** By default merges are left out. */
  filters = ["--max-parents=1"],
): Promise<Commit[]> {
  const ordinary = ["--first-parent", "--min-parents=1", ...filters];
  const log = ["log", "-z", "--format=%H %T %P%x09%s", `--max-count=${count}`, ...ordinary];
  const rows = await git.list([...log, "--end-of-options", from, "--"]);
  const fields = rows.map((row) => row.replace(/^(\w+ \w+ \w+)[^\t]*\t/, "$1 ").split(" "));
  const input = fields.map(([, , parent]) => `${parent}^{tree}\n`).join("");
  const trees = (await git.run(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
  return fields.map(([commit = "", tree = "", parent = "", ...words], at) => ({
    commit,
    tree,
    base: { commit: parent, tree: trees[at] ?? "" },
    subject: words.join(" "),
  }));
}

function objections(gate: Gate, result: GateResult): string[] {
  switch (result.kind) {
    case "failed":
      return [result.because];
    case "needsDecision":
      return result.facts.map(({ floor, kind, name, text }) => `${floor} ${kind}:${name} ${text}`);
    case "needsRuns":
      throw new Error(`The gate "${gate.name}" asked to run something.`);
    default:
      return [];
  }
}

/** Every gate judges the commit, even after another has stopped it. */
export async function blocksOf(bench: Bench, change: Commit): Promise<Block[]> {
  const { repository, gates, rules, dist } = bench;
  const { commit, subject } = change;
  const diff = await fileDiffs(repository, change);
  const input: GateInput = {
    assignment: { id: 1, title: subject, body: "", criteria: [], allow: [], messages: [] },
    report: null,
    rules,
    before: treeAt(repository.git, change.base),
    after: treeAt(repository.git, change),
    filesWith: (pattern) => filesWith(repository.git, change.base.tree, pattern),
    diff: async () => diff,
    links: () => linksIn(repository.git, change.tree),
    earlier: { findings: [], isUntouched: false },
    browserFiles: () => NO_BROWSER_FILES,
    dist,
    results: [],
  };
  const blocks: Block[] = [];
  for (const gate of gates) {
    const result = await gate.judge(input);
    const said = objections(gate, result);
    const outcome = result.kind === "needsDecision" ? floorOf(result.facts) : "failed";
    if (said.length > 0) blocks.push({ commit, subject, gate: gate.name, said, outcome });
  }
  return blocks;
}
