import assert from "node:assert/strict";
import { findingsOn } from "../../src/engine/api/views/findings";
import { gives, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const SUM = "exports.sum = (a, b) => a + b;\n";
const SHIPPING = `${SUM}exports.shipping = (total) => (total >= 50 ? 0 : 5);\n`;
const test = (name, body) =>
  `const assert = require("node:assert");\nconst cart = require("../src/cart");\nrequire("node:test")("${name}", () => { ${body} });\n`;
const FILES = {
  "src/cart.js": SUM,
  "test/sum.test.js": test("sums", "assert.equal(cart.sum(2, 3), 5);"),
};
const MISSES_THE_EDGE = test(
  "ships",
  "assert.equal(cart.shipping(60), 0); assert.equal(cart.shipping(10), 5);",
);
const BOUNDARY = { path: "src/cart.js", line: 2, change: "`>=` became `>`" };

describe("a change's proof", () => {
  const openShop = shops();
  const open = (config = {}, files = {}) =>
    openShop({
      files: { ...FILES, ...files },
      config: { checks: { test: "node --test" }, ...config },
    });
  const trailer = (shop) =>
    shop.repo.git("log", "-1", "--format=%(trailers:key=Millwright-Proof,valueonly)").trim();

  it("promise 11: sends an untested feature back with its survivors, and lands it proven", async () => {
    const shop = await open();
    const rounds = [
      writes({ "src/cart.js": SHIPPING }),
      writes({ "test/ship.test.js": MISSES_THE_EDGE }),
    ];
    const id = shop.add("Free shipping", inTurn(...rounds));
    await shop.settle();

    const { state, proof } = shop.task(id);
    assert.deepEqual([state, proof.verdict, trailer(shop)], ["done", "proven", "proven"]);
    assert.deepEqual(proof.mutants.survivors[0], BOUNDARY);
    const said = /src\/cart\.js:2: `>=` became `>` and no test noticed/;
    assert.match(shop.turns(id)[1].prompt, said);
    assert.deepEqual(
      shop.turns(id, "reviewer").map(({ prompt }) => said.test(prompt)),
      [true],
    );
    const comments = await findingsOn(shop.context, id, { path: "src/cart.js", text: SHIPPING });
    assert.deepEqual(
      comments.map(({ line, round }) => [line, round]),
      proof.mutants.survivors.map(() => [2, 2]),
    );
    assert.equal(shop.repo.read("src/cart.js"), SHIPPING);
    assert.doesNotMatch(shop.repo.git("ls-files"), /millwright-proof/);
  });

  it("lands what stays unproven after one round, and says so everywhere", async () => {
    const shop = await open();
    const change = {
      "src/cart.js": SHIPPING,
      "test/ship.test.js": test("ships", "cart.shipping(60);"),
    };
    const why = gives({
      status: "done",
      summary: "Ships.",
      notVerified: ["Only the till can show it."],
    });
    const id = shop.add("Free shipping", inTurn(writes(change), writes({}, why)));
    await shop.settle();

    const { state, rounds, gates } = shop.task(id);
    assert.deepEqual([state, rounds, trailer(shop)], ["done", 2, "unproven"]);
    assert.deepEqual(
      gates.flatMap(({ gate, outcome }) => (gate === "proof" ? outcome : [])),
      ["failed", "unproven"],
    );
    assert.match(shop.turns(id, "reviewer")[0].prompt, /Only the till[^]*Unproven\./);
    assert.match((await shop.cli("list")).stdout, /Free shipping +unproven/);
    assert.match((await shop.cli("scorecard")).stdout, /1 change landed \(1 unproven\)/);
    const proofs = shop.context.store.sessions
      .ofTask(id)
      .filter(({ key }) => key.endsWith("proof"));
    assert.equal(proofs.length, 1, "The same patch is not tried again.");
  });

  it("asks before an unproven change goes on, if the project chooses that", async () => {
    const shop = await open({ tests: { unproven: "ask" } });
    const id = shop.add("Free shipping", writes({ "src/cart.js": SHIPPING }));
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.deepEqual([ballot.colour, shop.turns(id, "reviewer")], ["red", []]);
    assert.match(ballot.question, /"Free shipping" is unproven\. It comes with no test/);

    await shop.cli("vote", String(ballot.id), "approve");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, trailer(shop)], ["done", "unproven"]);
  });

  it("spends no round on a refactor that a test further away guards, and counts no linter", async () => {
    const lint = "! grep -q 'b - a' src/cart.js";
    const near = { "test/cart.test.js": test("loads", "assert.ok(cart.sum);") };
    const shop = await open({ checks: { lint, test: "node --test" } }, near);
    const id = shop.add("Tidy", writes({ "src/cart.js": "exports.sum = (a, b) => b + a;\n" }));
    await shop.settle();
    const { rounds, proof } = shop.task(id);
    assert.deepEqual([rounds, proof.verdict, trailer(shop)], [1, "not-applicable", ""]);
    assert.deepEqual(proof.mutants, { tried: 2, caught: 2, survivors: [] });
  });

  it("takes nothing for proof from tests that fail whenever they run again", async () => {
    const shop = await open();
    const once =
      'assert.ok(!require("fs").existsSync("ran")); require("fs").writeFileSync("ran", "");';
    const ship = `require("../src/ship");\n${test("ships", once)}`;
    const id = shop.add(
      "Ship",
      writes({ "src/ship.js": "exports.fee = (a) => a + 5;\n", "test/ship.test.js": ship }),
    );
    await shop.settle();
    assert.match(shop.task(id).proof.because, /fail when they are run again/);
    assert.equal(trailer(shop), "unproven");
  });

  it("tells a builder which tests failed, though the output's end names none", async () => {
    const shop = await open({ checks: { test: "node --test || { seq 5000; exit 1; }" } });
    const rounds = [
      writes({ "src/cart.js": "exports.sum = () => 0;\n" }),
      writes({ "src/cart.js": `// Adds.\n${SUM}` }),
    ];
    const id = shop.add("Tidy", inTurn(...rounds));
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /These tests failed:\n- sums\n/);
  });
});
