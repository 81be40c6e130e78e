import assert from "node:assert/strict";
import { join } from "node:path";
import { runDrills } from "../../src/drills/gate-drills";
import { gatesNamed } from "../../src/gates/catalogue";
import { BASKET_FLOW, SHOP, SHOP_RULES, shopPage } from "../../src/gates/drills/browser-sample";
import { drills } from "../../src/gates/drills/catalogue";
import { gateInput } from "../support/gate-input";
import { needs } from "../support/needs";
import { checkout, TestMachine } from "../support/machine";

/** The figure in docs/contributing/trials.md is from CLEAN_RUNS=20. */
const CLEAN_RUNS = Number(process.env.CLEAN_RUNS ?? 3);

describe("the browser's drills", function () {
  this.timeout(900_000);
  const { rules } = gateInput({}, {});
  let machine: TestMachine;
  let ground;
  before(function () {
    const browser = needs(this, "chromium");
    machine = new TestMachine();
    ground = {
      folder: machine.root,
      env: machine.env,
      rules,
      dist: join(checkout, "dist"),
      browser,
    };
  });
  after(() => machine?.remove());

  const wrongOf = (results) => results.filter(({ isRight }) => !isRight);

  for (const gate of gatesNamed(["browser", "qa-flows", "lenses"])) {
    it(`${gate.name}: catches each planted fault and passes each clean change`, async () => {
      const results = await runDrills(ground, gate, drills[gate.name]({ rules, paths: [] }));
      assert.deepEqual(wrongOf(results), []);
      assert.equal(new Set(results.map(({ isDefect }) => isDefect)).size, 2);
    });
  }

  it(`passes a clean, animated page ${CLEAN_RUNS} times out of ${CLEAN_RUNS}`, async () => {
    const fade = "<style>@keyframes in { from { opacity: 0 } } main { animation: in 0.3s }</style>";
    const browser = { ...SHOP_RULES, flows: [BASKET_FLOW], withoutJavaScript: false };
    // Each change differs by a comment, so that no run is remembered for the next.
    const clean = Array.from({ length: CLEAN_RUNS }, (_, run) => ({
      name: `run ${run + 1}`,
      caughtAs: null,
      trunk: SHOP,
      change: { "site/index.html": shopPage(`${fade}<!-- ${run} -->`) },
      rules: { browser },
    }));
    const [gate] = gatesNamed(["browser"]);
    const results = await runDrills(
      { ...ground, folder: join(machine.root, "clean") },
      gate,
      clean,
    );
    assert.deepEqual(wrongOf(results), []);
    assert.equal(results.length, CLEAN_RUNS);
  });
});
