import assert from "node:assert/strict";
import { join } from "node:path";
import { readProjectConfig } from "../../src/config/project-config";
import { runDrills } from "../../src/drills/gate-drills";
import { gateNames, gatesNamed } from "../../src/gates/catalogue";
import { drills } from "../../src/gates/drills/catalogue";
import { checkout, TestMachine } from "../support/machine";

describe("the drills", () => {
  let machine: TestMachine;
  let rules;
  before(() => {
    machine = new TestMachine();
    const repo = machine.repo("project");
    repo.configure({ checks: "none" });
    rules = readProjectConfig(repo.path);
  });
  after(() => machine.remove());

  // Those that drive a browser are drilled in test/services.
  for (const gate of gatesNamed(gateNames).filter(({ existsUnder }) => !existsUnder)) {
    it(`${gate.name}: catches each planted defect and passes each clean change`, async () => {
      const ground = {
        folder: machine.root,
        env: machine.env,
        rules,
        dist: join(checkout, "dist"),
      };
      const results = await runDrills(ground, gate, drills[gate.name]({ rules, paths: [] }));
      assert.deepEqual(
        results.filter(({ isRight }) => !isRight),
        [],
      );
      assert.ok(
        results.some(({ isDefect }) => isDefect),
        "It has no planted defect.",
      );
      assert.ok(
        results.some(({ isDefect }) => !isDefect),
        "It has no clean change.",
      );
    });
  }

  it("hold at least 40 planted defects and 20 clean changes", () => {
    const all = gateNames.flatMap((name) => drills[name]({ rules, paths: [] }));
    const defects = all.filter(({ caughtAs }) => caughtAs !== null).length;
    assert.ok(defects >= 40, `There are only ${defects} planted defects.`);
    assert.ok(all.length - defects >= 20, `There are only ${all.length - defects} clean changes.`);
  });

  it("a gate that lets everything through, or stops everything, fails its drills", async () => {
    const verdicts = {
      lax: { kind: "passed", examined: ["nothing"] },
      harsh: { kind: "failed", because: "No.", next: "None." },
    };
    for (const [name, verdict] of Object.entries(verdicts)) {
      const ground = { folder: machine.root, env: machine.env, rules, dist: "" };
      const own = drills["conflict-markers"]({ rules, paths: [] });
      const results = await runDrills(ground, { name, judge: () => verdict }, own);
      assert.ok(
        results.every(({ isRight, isDefect }) => isRight === (name === "lax" && !isDefect)),
      );
    }
  });
});
