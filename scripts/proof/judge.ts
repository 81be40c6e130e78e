// Puts one real commit through the gate `proof`, with the project's set-up and the sandbox.
import { join } from "node:path";
import { lineCounts } from "../../src/core/changes/diff";
import type { Change } from "../../src/core/tasks/task";
import type { Proof } from "../../src/core/verdicts/proof";
import { readyOrRefused } from "../../src/drills/drill-context";
import { gateInput } from "../../src/drills/gate-drills";
import type { Scratch } from "../../src/drills/scratch";
import { checkSubject, runChecks } from "../../src/engine/runs/checks";
import { runProof } from "../../src/engine/runs/proof";
import type { ProjectContext } from "../../src/engine/state/project-context";
import type { Step } from "../../src/engine/state/step";
import type { RunResult } from "../../src/gates/gate";
import { sortFiles } from "../../src/gates/proof/files";
import { proof } from "../../src/gates/proof/gate";
import { planOf, reportIn } from "../../src/gates/proof/trial";
import { commitTree } from "../../src/git/changes";
import { rewrittenTree } from "../../src/git/trees";
import type { Commit } from "../replay/replay";
import { withoutNewAssertions } from "./without-assertions";

export type Rig = { context: ProjectContext; scratch: Scratch };

/** `runs` is the gate's time in runs of the project's tests, if it ran any. */
type Judged = { proof: Proof; isSentBack: boolean; yellow: string[]; runs: number | null };

/** Null is a commit whose own tests fail here. */
export type Row = Pick<Commit, "commit" | "subject"> & {
  changesCodeAndAddsTests: boolean;
  real: Judged | null;
  withoutAssertions?: Judged | null;
};

const inputOf = ({ context }: Rig, change: Change, title: string): ReturnType<typeof gateInput> =>
  gateInput(context.repository, change, {
    assignment: { id: 1, title, body: "", criteria: [], allow: [], messages: [] },
    report: null,
    rules: context.config,
    dist: context.installation.dist,
  });

/** A linter in the test command may reject what `isRewritten`, so only the prover need pass on that. */
async function judged(
  rig: Rig,
  change: Change,
  title: string,
  isRewritten = false,
): Promise<Judged | null> {
  const { context, scratch } = rig;
  const settle = async <T>(step: () => Promise<Step<T>>): Promise<T> =>
    readyOrRefused(await scratch.settle(step, new AbortController().signal));
  const input = inputOf(rig, change, title);
  let startMs = performance.now();
  let result = await proof.judge({ ...input, results: [] });
  let runs: number | null = null;
  const [request] = result.kind === "needsRuns" ? result.requests : [];
  if (request?.kind === "proof") {
    const beforeChecksMs = performance.now();
    const run = { tip: change, trunk: change.base.commit, purpose: change.commit, label: title };
    const { failure } = await settle(() => runChecks(context, null, run));
    if (failure && !isRewritten) return null;
    startMs += performance.now() - beforeChecksMs;
    const results: RunResult[] = [await settle(() => runProof(context, null, change, request))];
    if (isRewritten && "obstacle" in (reportIn(results) ?? {})) return null;
    result = await proof.judge({ ...input, results });
    const testsMs = context.store.checkRuns.testsMs(
      context.project.id,
      checkSubject(context, change.tree),
    );
    runs = (performance.now() - startMs) / (testsMs ?? 0);
  }
  if (!("proof" in result) || !result.proof) throw new Error(`${change.commit} got no verdict.`);
  const yellow = result.kind === "needsDecision" ? result.facts.map(({ text }) => text) : [];
  return { proof: result.proof, isSentBack: result.kind === "failed", yellow, runs };
}

export async function rowFor(rig: Rig, change: Commit): Promise<Row> {
  const { commit, subject } = change;
  const { config, repository, installation } = rig.context;
  const input = inputOf(rig, change, subject);
  const { code, tests } = sortFiles(await input.diff(), config);
  // A new row or assertion in an old test counts too.
  const testsGrow =
    tests.map(lineCounts).reduce((sum, one) => sum + one.added - one.removed, 0) > 0;
  const changesCodeAndAddsTests =
    code.length > 0 && (testsGrow || (await planOf({ ...input, results: [] })).addsTests);
  const row = {
    commit,
    subject,
    changesCodeAndAddsTests,
    real: await judged(rig, change, subject),
  };
  if (row.real?.proof.verdict !== "proven") return row;

  const texts = await withoutNewAssertions(installation.dist, input.after, tests);
  if (texts.size === 0) return row;
  const tree = await rewrittenTree(
    repository.git,
    change.tree,
    texts,
    join(rig.scratch.folder, "index"),
  );
  const weakened = await commitTree(repository.git, { tree, base: change.base }, subject);
  return { ...row, withoutAssertions: await judged(rig, weakened, subject, true) };
}
