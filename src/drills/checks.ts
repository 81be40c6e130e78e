// Tests the project's own checks: they must pass on trunk, and fail on a broken file.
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
type ChecksDrill = DrillContext & { context: ProjectContext };
/** Checks whose failure proves nothing: they fail on any edit, or load the code and test none of it. */
type Doubts = Map<string, "readsOnly" | "runsNoTest">;

/** How many files are broken one at a time. The rest are then broken all at once. */
const SINGLE_TRIES = 2;
const BROKEN = "a broken file";

function namesOf(targets: Target[]): string {
  const paths = targets.map(([path]) => path);
  return listed(paths, 3);
}

async function failureOn(
  drill: ChecksDrill,
  tip: Tip,
  checks: Checks,
): Promise<CheckFailure | null> {
  const context = { ...drill.context, config: { ...drill.context.config, checks } };
  const run = { tip, trunk: drill.tip.commit, purpose: "drill", label: "a drill" };
  const verdict = await drill.scratch.settle(() => runChecks(context, null, run), drill.signal);
  return readyOrRefused(verdict).failure;
}

/** A commit that no ref points to. */
async function edited(drill: ChecksDrill, targets: Target[], isFatal: boolean): Promise<Tip> {
  const { git } = drill.context.repository;
  const texts = new Map(targets.map(([path, text]) => [path, sabotaged(path, text, isFatal)]));
  const tree = await rewrittenTree(git, drill.tip.tree, texts, join(drill.scratch.folder, "index"));
  return commitTree(git, { tree, base: drill.tip }, "Drill");
}

/** Whether the check that just passed reported that no test passed. */
async function ranNoTest({ scratch: { homeContext, latest } }: ChecksDrill): Promise<boolean> {
  const hasPassed = latest?.outcome?.kind === "exited" && latest.outcome.code === 0;
  return hasPassed && (await countTests(homeContext, [latest])) === 0;
}

/**
 * The failure of the first check that fails on the planted fault and passes on the harmless edit. A check
 * that fails on both, such as a formatter, or that runs no test, is added to `doubts` and skipped from then
 * on.
 */
async function notice(
  drill: ChecksDrill,
  targets: Target[],
  doubts: Doubts,
): Promise<CheckFailure | undefined> {
  for (;;) {
    const checks = Object.entries(drill.context.config.checks).filter(
      ([name]) => !doubts.has(name),
    );
    drill.say(`Breaking ${namesOf(targets)}`);
    const broken = await edited(drill, targets, true);
    const failure = await failureOn(drill, broken, Object.fromEntries(checks));
    if (failure === null) return undefined;

    drill.say(`Trying a harmless edit of ${namesOf(targets)}`);
    const upToIt = checks.slice(0, checks.findIndex(([name]) => name === failure.check) + 1);
    const twin = await edited(drill, targets, false);
    const alike =
      failure.check === null ? failure : await failureOn(drill, twin, Object.fromEntries(upToIt));
    if (alike === null && !(await ranNoTest(drill))) return failure;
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

async function breakFiles(drill: ChecksDrill): Promise<DrillFinding> {
  const { repository, config, trunk } = drill.context;
  const targets = await targetsIn(treeAt(repository.git, drill.tip), config);
  if (targets.length === 0) {
    const because = `There is no source file on ${trunk} to break, so the checks are unproven.`;
    return failed(BROKEN, { because, next: 'Commit some code, or correct "tests.paths".' });
  }

  const singles = targets.slice(0, SINGLE_TRIES).map((target) => [target]);
  const tries = [...singles, targets.slice(SINGLE_TRIES)].filter((each) => each.length > 0);
  const doubts: Doubts = new Map();
  for (const [at, broken] of tries.entries()) {
    const failure = await notice(drill, broken, doubts);
    if (failure) return noticed(failure, broken, targets.slice(0, at));
  }
  return unnoticed(targets, doubts);
}

export async function* drillChecks(given: DrillContext): AsyncGenerator<DrillFinding> {
  const { config, trunk } = given.operator;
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

  const drill = { ...given, context: scratchContext(given) };
  drill.say(`Running the checks on ${trunk}`);
  const failure = await failureOn(drill, drill.tip, config.checks);
  if (failure) {
    yield failed(`on ${trunk}`, {
      because: `${failureSummary(failure)} Nothing was broken yet, so the drill could go no further.`,
      next: `Commit a fix to ${trunk}, or correct the config or the sandbox grants, then drill again.`,
      detail: failureOutput(failure),
    });
    return;
  }
  yield passed(`on ${trunk}`, `All pass: ${listed(names)}.`);
  yield await breakFiles(drill);
}
