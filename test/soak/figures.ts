// Holds `list`, `scorecard` and `report` against git, the plan and what the agents reported.
import assert from "node:assert/strict";
import { type Figures, reportSchema } from "../../src/core/report/shape";
import { type Change, scorecardSchema } from "../../src/core/scorecard/shape";
import type { TaskSummary } from "../../src/engine/api/views/tasks";
import type { TestMachine } from "../support/machine";
import { millwright } from "./cli";
import { type Landing, landingsIn, sum } from "./history";
import { filesOf, SECOND_ROUND } from "./plan";
import type { Project } from "./projects";
import { comparable, type Spending } from "./spending";
import type { Added } from "./user";

/** Of one project or of all. `tasks` has reverts, reworks and retrospectives too. */
type Facts = { added: Added[]; landings: Landing[]; tasks: number[]; spending: Spending };

const withFate = (landings: Landing[], fate: Landing["fate"]) =>
  landings.filter((landing) => landing.fate === fate).length;

const ofKind = (added: Added[], ...kinds: Added["kind"][]) =>
  added.filter(({ kind }) => kinds.includes(kind)).length;

function same(what: string, actual: unknown, expected: unknown) {
  try {
    assert.deepEqual(actual, expected);
  } catch (error) {
    throw new Error(`${what} is wrong.`, { cause: error });
  }
}

function verifyPlan({ added, landings }: Facts, listed: TaskSummary[]) {
  for (const task of added) {
    const { id, kind } = task;
    const { state, rounds } = listed.find((one) => one.id === id) ?? {};
    const commits = landings.filter((one) => one.task === id);
    const fate = kind === "undone" || kind === "reworked" ? "reverted" : "landed";
    same(
      `The end of the ${kind} task #${id}`,
      { state, rounds, commits: commits.map(({ fate, files }) => ({ fate, files })) },
      {
        state: kind === "cancelled" ? "cancelled" : "done",
        rounds: SECOND_ROUND.includes(kind) ? 2 : 1,
        commits: kind === "cancelled" ? [] : [{ fate, files: filesOf(task) }],
      },
    );
  }
  same(
    "The number of changes and reverts on trunk",
    [withFate(landings, "landed"), withFate(landings, "revert")],
    [added.length - ofKind(added, "cancelled", "undone"), ofKind(added, "undone", "reworked")],
  );
}

function verifyList({ landings, spending }: Facts, listed: TaskSummary[]) {
  same(
    "The list's commits",
    listed.flatMap(({ id, commit }) => (commit ? `#${id} ${commit}` : [])).toSorted(),
    landings.map(({ task, commit }) => `#${task} ${commit}`).toSorted(),
  );
  for (const { id, cost } of listed)
    same(`The list's cost of #${id}`, comparable(cost), spending.costOf([id]));
}

function verifyScorecard({ landings, tasks, spending }: Facts, json: unknown, tests: number) {
  const card = scorecardSchema.parse(json);
  const shown = (one: Change | Landing) => {
    const { commit, fate, proof, linesAdded, linesRemoved } = one;
    return { task: "id" in one ? one.id : one.task, commit, fate, proof, linesAdded, linesRemoved };
  };
  same("The scorecard's list of what landed", card.landed.map(shown), landings.map(shown));
  same("The scorecard's verdict", Number.parseInt(card.verdict, 10), withFate(landings, "landed"));
  const kept = landings.filter(({ fate }) => fate === "landed");
  same("The scorecard's lines", card.lines, {
    added: sum(kept.map(({ linesAdded }) => linesAdded)),
    removed: sum(kept.map(({ linesRemoved }) => linesRemoved)),
    unmeasured: [],
  });
  same("The scorecard's count of tests", card.tests.after, tests);
  same("The scorecard's cost", comparable(card.cost), spending.costOf(tasks));
}

function verifyReport(name: string, row: Figures | undefined, facts: Facts) {
  const { added, landings, tasks, spending } = facts;
  assert.ok(row, `The report has no row for ${name}.`);
  const { landed, unsuccessful, cost, tokens } = row;
  same(
    `The report's row for ${name}`,
    { landed, unsuccessful, cost: comparable(cost), tokens: tokens.output },
    {
      landed: withFate(landings, "landed"),
      unsuccessful: withFate(landings, "reverted") + ofKind(added, "cancelled"),
      cost: spending.costOf(tasks),
      tokens: spending.tokensOf(tasks),
    },
  );
}

/** Throws at the first figure that is wrong. Returns a sentence on those that agreed. */
export async function verifyFigures(
  machine: TestMachine,
  projects: Project[],
  added: Added[],
  spending: Spending,
) {
  const all: Facts = { added, landings: [], tasks: [], spending };
  let total: Figures | undefined;
  for (const project of projects) {
    const { name, repo } = project;
    const json = async (...args: string[]): Promise<unknown> =>
      JSON.parse(await millwright(machine, project, ...args, "--json"));
    const listed = (await json("list", "--all")) as TaskSummary[];
    const facts = {
      added: added.filter((task) => task.project === project),
      landings: landingsIn(repo),
      tasks: listed.map(({ id }) => id),
      spending,
    };
    const tests = repo.git("grep", "^test(", "main", "--", "test").split("\n").length;
    const report = reportSchema.parse(await json("report", "--days", "all"));
    same(`The status of the checkout of ${name}`, repo.git("status", "--porcelain"), "");
    verifyPlan(facts, listed);
    verifyList(facts, listed);
    verifyScorecard(facts, await json("scorecard", "--since", "all"), tests);
    const row = report.projects.find((one) => one.name === name);
    verifyReport(name, row, facts);
    all.landings.push(...facts.landings);
    all.tasks.push(...facts.tasks);
    total = report.total;
  }
  verifyReport("all projects", total, all);
  const counts = [
    `${withFate(all.landings, "landed")} changes landed`,
    `${withFate(all.landings, "reverted")} were undone`,
    `${ofKind(added, "cancelled")} cancelled`,
  ];
  const usd = Number(spending.costOf(all.tasks).usd).toFixed(2);
  return `${counts.join(", ")}, and the agents reported $${usd}. Every figure agrees.`;
}
