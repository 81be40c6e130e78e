import assert from "node:assert/strict";
import { join } from "node:path";
import { reportOf, reportStamp } from "../../src/engine/api/views/report";
import { addPastProject, addPastTask } from "../support/past-work";
import { writes } from "../support/scripted-agents";
import { BROKEN, shops } from "../support/shop";

describe("millwright report", () => {
  const open = shops();

  it("reports the engine's own work as text, JSON and CSV, from outside any repository", async () => {
    const shop = await open();
    const report = (...args: string[]) => shop.machine.cli(shop.machine.root, ["report", ...args]);
    assert.match((await report()).stdout, /No tasks in this period.*millwright add/);

    const stamp = reportStamp(shop.context, 7);
    const good = shop.add("=SUM(1,2)");
    const bad = shop.add("Never passes", writes({ "bad.txt": BROKEN }));
    await shop.settle();
    assert.deepEqual(shop.states(good, bad), ["done", "waiting"]);
    assert.notEqual(reportStamp(shop.context, 7), stamp);

    const { total, models, days } = JSON.parse((await report("--json", "--days", "7")).stdout);
    assert.deepEqual([total.tasks, total.landed, total.successRate], [2, 1, 0.5]);
    assert.equal(models[0].attemptsToGreen, 1 + shop.turns(bad).length);
    assert.equal(days.length, 7);

    const { stdout } = await report();
    assert.match(stdout, /Success rate +50% \(1 of the 2 /);
    assert.match(stdout, /puppet-1 .* 2 +1 +0 +0\n +small sample/);

    const rows = (await report("--csv", "--days", "all")).stdout.split("\r\n");
    assert.match(rows[1], /^1,shop,"'=SUM\(1,2\)",done,landed,/);
    assert.match(rows[2], /^2,shop,Never passes,waiting,unsuccessful,/);

    for (const args of [["--days=0"], ["--days=soon"], ["--json", "--csv"]]) {
      const { code, stderr } = await report(...args);
      assert.equal(code, 2);
      assert.match(stderr, /^Next: /m);
    }
  });

  it("cuts days at local midnight when the clocks change, and tells namesakes apart", async () => {
    const shop = await open();
    const namesake = join(shop.machine.root, "other", "shop");
    const land = (projectId: number, at: string, costUsd: number) => {
      const past = { title: at, changedAtMs: Date.parse(at), sessions: [{ costUsd }] };
      addPastTask(shop.context, projectId, past);
    };
    land(shop.projectId, "2025-11-01T23:59-04:00", 1);
    land(shop.projectId, "2025-11-02T00:00-04:00", 2);
    land(shop.projectId, "2025-11-02T23:59-05:00", 4);
    land(addPastProject(shop.context, namesake), "2025-11-03T00:00-05:00", 8);

    shop.machine.env.TZ = "America/New_York";
    const view = JSON.parse((await shop.cli("report", "--json", "--days", "all")).stdout);
    assert.deepEqual(
      view.days.slice(0, 3).map(({ name, cost }) => `${name} $${cost.usd}`),
      ["2025-11-01 $1", "2025-11-02 $6", "2025-11-03 $8"],
    );
    assert.deepEqual(
      view.projects.map(({ name }) => name),
      [shop.repo.path, namesake],
    );
    assert.equal(reportOf(shop.context, 7).total.tasks, 0);
  });
});
