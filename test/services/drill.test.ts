import assert from "node:assert/strict";
import { gateNames } from "../../src/gates/catalogue";
import { SUM_PROJECT, traces } from "../support/drills";
import { needs } from "../support/needs";
import { held, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

describe("a whole drill from the command line", function () {
  this.timeout(300_000);
  const open = shops();

  it("reports in JSON and exits 1, beside a leading engine, and touches nothing", async () => {
    const shop = await open({ files: SUM_PROJECT, config: { checks: { test: "true" } } });
    const phase = "{ role: builder, gates: [review], retry: { to: go, rounds: 1 }, then: land }";
    const bare = `description: Bare\nphases: { go: ${phase} }\n`;
    shop.repo.write({ ".millwright/workflows/bugfix.yaml": bare });
    const builder = held(writes({ "b.txt": "b\n" }));
    const id = shop.add("Add b", builder);
    await shop.start();
    await builder.reached;
    shop.repo.write({ "src/sum.cjs": "unsaved work" });
    const before = traces(shop);

    const { code, stdout, stderr } = await shop.cli("drill", "--json");
    assert.equal(code, 1);
    assert.match(stderr, /1 weak spot .*No check noticed.*\nNext: Make "checks"/);
    const report = JSON.parse(stdout);
    const sound = report.gates.filter(({ outcome }) => outcome === "passed");
    assert.deepEqual(
      sound.map(({ subject }) => subject),
      gateNames.filter((name) => !["browser", "qa-flows", "lenses"].includes(name)),
    );
    assert.match(report.gates.at(-1).text, /No workflow uses these gates.*: regression-test\.$/);
    assert.equal(report.models[0].text, "The models were not tried.");
    assert.deepEqual([report.passed, report.cost, shop.agents.turns.length], [false, null, 1]);
    assert.deepEqual(traces(shop), before);

    builder.release();
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("exits 0 for a sound project with rules of its own, in the sandbox", async function () {
    needs(this, "sandbox");
    const files = { ...SUM_PROJECT, "legacy/a.cjs": "1;\n", "CHANGELOG.md": "# Changes\n" };
    const config = {
      checks: { test: "node test/sum.cjs", style: { run: "false", soft: true } },
      generators: { docs: "true" },
      protect: { frozen: ["legacy"], appendOnly: ["CHANGELOG.md"] },
      leaks: {
        forbid: [{ pattern: "bluebird", reason: "It is an internal name.", example: "bluebird" }],
        ignore: ["test/fixtures"],
      },
      tests: { paths: ["checks"], run: "node test/sum.cjs" },
      review: { jury: true, strict: true },
    };
    const shop = await open({ files, config, settings: { sandbox: { mode: "required" } } });
    const { code, stdout } = await shop.cli("drill");
    assert.equal(code, 0, stdout);
    assert.match(stdout, /^ok +a broken file +The check "test" noticed when src\/sum.cjs/m);
    assert.match(stdout, /The models were not tried[^]*The drill found no weak spot/);
  });
});
