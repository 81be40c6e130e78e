// Puts the project's own checks to the test: they must pass on trunk, and notice a broken file.
import { join } from "node:path";
import { Refusal } from "../core/refusal";
import type { Tip } from "../core/tasks/task";
import { listed } from "../core/text";
import { type CheckFailure, failureOutput, failureSummary } from "../core/verdicts/checks";
import { runChecks } from "../engine/runs/checks";
import { countTests } from "../engine/runs/executors";
import type { ProjectContext } from "../engine/state/project-context";
import { commitTree } from "../git/changes";
import { rewrittenTree, treeAt } from "../git/trees";
import { type DrillContext, readyOrRefused, scratchContext } from "./drill-context";
import { type DrillFinding, failed, passed } from "./findings";
import { failsOnlyWhenRun, sabotaged } from "./sabotage";
import { targetsIn } from "./targets";

type Target = [path: string, text: string];
type Checks = Record<string, string>;
type Bench = DrillContext & { context: ProjectContext };
/** Checks whose failure proves nothing: they object to any edit, or load the code and test none. */
type Doubts = Map<string, "readsOnly" | "runsNoTest">;

/** Tried one at a time. The rest are then broken all at once. */
const SINGLE_TRIES = 2;
const BROKEN = "a broken file";

const namesOf = (targets: Target[]): string =>
  listed(
    targets.map(([path]) => path),
    3,
  );

async function failureOn(bench: Bench, tip: Tip, checks: Checks): Promise<CheckFailure | null> {
  const context = { ...bench.context, config: { ...bench.context.config, checks } };
  const run = { tip, trunk: bench.tip.commit, purpose: "drill", label: "a drill" };
  const verdict = await bench.scratch.settle(() => runChecks(context, null, run), bench.signal);
  return readyOrRefused(verdict).failure;
}

/** A commit that no ref points to. */
async function edited(bench: Bench, targets: Target[], isFatal: boolean): Promise<Tip> {
  const { git } = bench.context.repository;
  const texts = new Map(targets.map(([path, text]) => [path, sabotaged(path, text, isFatal)]));
  const tree = await rewrittenTree(git, bench.tip.tree, texts, join(bench.scratch.folder, "index"));
  return commitTree(git, { tree, base: bench.tip }, "Drill");
}

/** Whether the check that has just passed said itself that no test did. */
async function ranNoTest({ scratch: { homeContext, latest } }: Bench): Promise<boolean> {
  const hasPassed = latest?.outcome?.kind === "exited" && latest.outcome.code === 0;
  return hasPassed && (await countTests(homeContext, [latest])) === 0;
}

/**
 * The failure of the first check that tells the fault from its harmless twin. One that fails on
 * both, such as a formatter, or that runs no test, joins `doubts` and is left out from then on.
 */
async function notice(
  bench: Bench,
  targets: Target[],
  doubts: Doubts,
): Promise<CheckFailure | undefined> {
  for (;;) {
    const checks = Object.entries(bench.context.config.checks).filter(
      ([name]) => !doubts.has(name),
    );
    bench.say(`Breaking ${namesOf(targets)}`);
    const failure = await failureOn(
      bench,
      await edited(bench, targets, true),
      Object.fromEntries(checks),
    );
    if (failure === null) return undefined;

    bench.say(`Trying a harmless edit of ${namesOf(targets)}`);
    const upToIt = checks.slice(0, checks.findIndex(([name]) => name === failure.check) + 1);
    const twin = await edited(bench, targets, false);
    const alike =
      failure.check === null ? failure : await failureOn(bench, twin, Object.fromEntries(upToIt));
    if (alike === null && !(await ranNoTest(bench))) return failure;
    const doubtful = alike ?? failure;
    if (doubtful.check === null)
      throw new Refusal(failureSummary(doubtful), "Mend it, then drill again.");
    doubts.set(doubtful.check, alike ? "readsOnly" : "runsNoTest");
  }
}

function noticed({ check }: CheckFailure, targets: Target[], missed: Target[]): DrillFinding {
  const which = targets.length === 1 ? namesOf(targets) : `each of ${namesOf(targets)}`;
  const how = targets.every(([path]) => failsOnlyWhenRun(path))
    ? "was made to fail when it runs."
    : "was made unreadable. A parser alone could notice that, so it does not show that tests run.";
  const gap = missed.length > 0 ? ` No check noticed it in ${namesOf(missed)}.` : "";
  return passed(BROKEN, `The check "${check}" noticed when ${which} ${how}${gap}`);
}

function unnoticed(targets: Target[], doubts: Doubts): DrillFinding {
  const [idle] = [...doubts].find(([, why]) => why === "runsNoTest") ?? [];
  if (idle !== undefined) {
    return failed(BROKEN, {
      because: `The check "${idle}" loads your code but says that no test passed, so wrong code could land.`,
      next: "Take out the filter or the skips that keep its tests from running.",
    });
  }
  const readers = [...doubts.keys()];
  const fact = `No check noticed that ${namesOf(targets)} had been broken, so broken code could land.`;
  if (readers.length === 0) {
    const next = 'Make "checks" in .millwright/config.yaml run tests that load your code.';
    return failed(BROKEN, { because: fact, next });
  }
  const names = listed(readers.map((name) => `"${name}"`));
  return failed(BROKEN, {
    because: `${fact} What failed (${names}) fails on a harmless edit too, as a formatter would.`,
    next: 'List your tests under "checks" in .millwright/config.yaml, apart from any linter.',
  });
}

async function breakFiles(bench: Bench): Promise<DrillFinding> {
  const { repository, config, trunk } = bench.context;
  const targets = await targetsIn(treeAt(repository.git, bench.tip), config);
  if (targets.length === 0) {
    const because = `There is no source file on ${trunk} to break, so the checks are unproven.`;
    return failed(BROKEN, { because, next: 'Commit some code, or correct "tests.paths".' });
  }

  const singles = targets.slice(0, SINGLE_TRIES).map((target) => [target]);
  const tries = [...singles, targets.slice(SINGLE_TRIES)].filter((each) => each.length > 0);
  const doubts: Doubts = new Map();
  for (const [at, broken] of tries.entries()) {
    const failure = await notice(bench, broken, doubts);
    if (failure) return noticed(failure, broken, targets.slice(0, at));
  }
  return unnoticed(targets, doubts);
}

export async function* drillChecks(drill: DrillContext): AsyncGenerator<DrillFinding> {
  const { config, trunk } = drill.operator;
  const names = Object.keys(config.checks);
  if (names.length === 0) {
    const state =
      Object.keys(config.softChecks).length > 0
        ? "Every check is soft"
        : 'The config says "checks: none"';
    yield failed("checks", {
      because: `${state}, so broken code could land.`,
      next: 'Name a check that runs your tests in .millwright/config.yaml, such as "test: npm test".',
    });
    return;
  }

  const bench = { ...drill, context: scratchContext(drill) };
  drill.say(`Running the checks on ${trunk}`);
  const failure = await failureOn(bench, drill.tip, config.checks);
  if (failure) {
    yield failed(`on ${trunk}`, {
      because: `${failureSummary(failure)} Nothing was broken yet, so the drill could go no further.`,
      next: `Commit a fix to ${trunk}, or correct the config or the sandbox grants, then drill again.`,
      detail: failureOutput(failure),
    });
    return;
  }
  yield passed(`on ${trunk}`, `All pass: ${listed(names)}.`);
  yield await breakFiles(bench);
}
