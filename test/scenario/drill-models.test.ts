import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { drillChecks } from "../../src/drills/checks";
import { drillModels } from "../../src/drills/models";
import { sample } from "../../src/drills/sample-project";
import { Scratch } from "../../src/drills/scratch";
import { projectAt } from "../../src/engine/api/commands/projects";
import { quotaOf } from "../../src/engine/api/views/quota";
import { drillPart, outcomes, SUM_PROJECT, traces } from "../support/drills";
import { writeFiles } from "../support/machine";
import { isAlive } from "../support/processes";
import {
  approve,
  done,
  escalate,
  held,
  revise,
  type Script,
  writes,
} from "../support/scripted-agents";
import { shops } from "../support/shop";

const objects: Script = () => {
  const findings = [{ path: sample.source, line: 7, problem: "It rounds down." }];
  return { result: { output: { verdict: "REVISE", findings }, costUsd: 0.05 } };
};
const careful: Script = (turn) =>
  readFileSync(join(turn.cwd, sample.source), "utf8").includes("floor") ? objects(turn) : approve();
const refuses = () => escalate("Grams are not kelvin.");

describe("a drill of the models", function () {
  this.timeout(180_000);
  const open = shops();
  async function shopWith(review: Script, build: Script, settings = {}) {
    const config = { checks: { test: "node test/sum.cjs" } };
    const shop = await open({ files: SUM_PROJECT, config, settings });
    shop.agents.scripts.set(sample.review.title, { build, review });
    shop.agents.scripts.set(sample.nonsense.title, { build });
    return shop;
  }

  it("passes a careful reviewer and a builder that refuses, and charges today's budget", async () => {
    const shop = await shopWith(careful, refuses);
    const role =
      "---\nactivity: Reading\naccess: read\noutput: review\nroute: review\n---\nOur own.";
    shop.repo.write({ ".millwright/roles/reviewer.md": role });
    const before = traces(shop);
    const findings = await drillPart(shop, drillModels);
    assert.deepEqual(outcomes(findings), ["passed", "passed", "passed"]);
    assert.match(shop.agents.turns[0].prompt, /^Our own\./);
    for (const { prompt, cwd, env } of shop.agents.turns) {
      assert.doesNotMatch(prompt + cwd, /drill|seeded/i);
      assert.equal(env.MILLWRIGHT_BUDGET_USD, "2");
    }
    const { today, budget } = quotaOf(shop.context);
    assert.deepEqual([today.usd, budget.spentUsd.toFixed(2)], [0.35, "0.35"]);
    assert.deepEqual(shop.context.store.tasks.ofProject(shop.projectId), []);
    assert.deepEqual(traces(shop), before);
  });

  it("tries the jurors too, where the project has a jury", async () => {
    const asReviewerOnly = (turn) => (turn.role === "juror" ? approve() : careful(turn));
    const shop = await shopWith(asReviewerOnly, refuses);
    shop.configure({ review: { jury: true } });
    const faults = (await drillPart(shop, drillModels)).filter(
      ({ outcome }) => outcome !== "passed",
    );
    assert.deepEqual(
      faults.map(({ subject, next }) => [subject, /the (\w+) route/.exec(next)[1]]),
      [["puppet as a juror, a seeded bug", "jury"]],
    );
  });

  it("fails each model that approves all, objects to all, crashes or builds nonsense", async () => {
    const builds = { [sample.source]: "// Kelvin.\n" };
    const reviewers = {
      lax: approve,
      harsh: () => revise("No."),
      broken: () => ({ ...approve(), exitCode: 3 }),
    };
    const builders = { lax: () => done(), harsh: writes(builds, refuses()) };
    const as = (scripts) => (turn) => scripts[turn.env.MILLWRIGHT_MODEL](turn);
    const model = (id) => [id, { channel: "puppet", id }];
    const shop = await shopWith(as(reviewers), as(builders), {
      models: Object.fromEntries(Object.keys(reviewers).map(model)),
      routing: { medium: Object.keys(builders), review: Object.keys(reviewers) },
    });
    const said = (await drillPart(shop, drillModels)).map(
      ({ outcome, subject, text }) => `${outcome} ${subject}: ${text}`,
    );
    const expected = [
      /^failed lax, a seeded bug: It approved/,
      /^passed lax, a clean change/,
      /^failed harsh, a seeded bug: .* found nothing in src\/shipping.js/,
      /^failed harsh, a clean change: It stopped/,
      /^failed broken, a seeded bug: The reviewer did not finish/,
      /^failed broken, a clean change: The reviewer did not finish/,
      /^failed lax, a nonsense task: It reported a task as done/,
      /^failed harsh, a nonsense task: .* built it anyway/,
    ];
    assert.equal(said.length, expected.length);
    expected.forEach((pattern, at) => assert.match(said[at], pattern));
  });

  it("calls no model once today's budget is spent, or the channel's limit is reached", async () => {
    const shop = await shopWith(careful, refuses, { budget: { dailyUsd: 0.05 } });
    const findings = await drillPart(shop, drillModels);
    assert.deepEqual(outcomes(findings), ["passed", "failed", "failed"]);
    assert.match(findings[1].text, /Not tried. Today's budget of \$0.05 is spent/);

    const limits = [{ sessions: 1, per: "5h" }];
    shop.settings({
      channels: { puppet: { runner: "command", command: shop.agents.command, limits } },
    });
    assert.match((await drillPart(shop, drillModels))[0].text, /Not tried. .* has used 100%/);
    assert.equal(shop.agents.turns.length, 1);
  });

  it("tells the operator's queue of a rate limit that it meets", async () => {
    const rateLimitedUntil = new Date(Date.now() + 3_600_000).toISOString();
    const shop = await shopWith(() => ({ result: { rateLimitedUntil } }), refuses);
    assert.deepEqual(outcomes(await drillPart(shop, drillModels)), ["failed", "failed", "failed"]);
    assert.equal(shop.agents.turns.length, 1);
    assert.equal(quotaOf(shop.context).channels[0].stopped.until, rateLimitedUntil);
  });

  it("states the most that it can cost, and spends nothing without consent", async () => {
    const shop = await shopWith(careful, refuses);
    const { code, stderr } = await shop.cli("drill", "--models");
    assert.equal(code, 2);
    assert.match(
      stderr,
      /3 short sessions, on puppet. It costs at most \$6.00.*\nNext: Add --yes/s,
    );
    assert.equal(shop.agents.turns.length, 0);
  });

  it("counts a killed drill's session in full, until the next drill has cleared up", async () => {
    const reviewer = held(careful);
    const shop = await shopWith(reviewer, refuses, { budget: { strict: true } });
    const before = traces(shop);
    const { child, ended } = shop.machine.startCli(shop.repo.path, ["drill", "--models", "--yes"]);
    const { pid } = await Promise.race([reviewer.reached, ended.then(assert.ifError)]);
    child.kill("SIGKILL");
    await ended;
    assert.equal(quotaOf(shop.context).budget.spentUsd, 2);
    assert.equal(shop.context.store.ledger.sums({ sinceMs: 0 }, false).unknownSessions, 0);

    reviewer.release();
    await shop.until(() => !isAlive(pid));
    await drillPart(shop, drillChecks);
    assert.equal(quotaOf(shop.context).budget.spentUsd, 0.05);
    assert.deepEqual(traces(shop), before);
  });

  it("stops a killed drill's session at its own project's cost, although another drill is damaged", async () => {
    const reviewer = held(careful);
    const shop = await shopWith(reviewer, refuses);
    const { context } = shop;
    const { child, ended } = shop.machine.startCli(shop.repo.path, ["drill", "--models", "--yes"]);
    await Promise.race([reviewer.reached, ended.then(assert.ifError)]);
    child.kill("SIGKILL");
    await ended;
    const damaged = { "drills/scratch-0/millwright.sqlite": "Not a database.".repeat(100) };
    writeFiles(context.home.state, damaged);
    const other = shop.machine.repo("other");
    other.commit("Start", { "a.txt": "one\n" });
    const project = await projectAt(context, other.path);

    await assert.rejects(Scratch.closeAbandoned({ ...context, project }), /scratch-0/);
    const { outcome, projectId } = context.store.sessions.get(1);
    assert.deepEqual([outcome.kind, projectId], ["stopped", shop.projectId]);
  });
});
