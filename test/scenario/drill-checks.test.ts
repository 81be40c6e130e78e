import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { drillChecks } from "../../src/drills/checks";
import { drillPart, outcomes, SUM_PROJECT, traces } from "../support/drills";
import { isAlive } from "../support/processes";
import { shops } from "../support/shop";

const TEST = "node test/sum.cjs";

describe("a drill of the project's checks", function () {
  this.timeout(180_000);
  const open = shops();
  const drill = async (checks, files = {}, config = {}) =>
    drillPart(
      await open({ files: { ...SUM_PROJECT, ...files }, config: { checks, ...config } }),
      drillChecks,
    );

  it("names the check that ran the broken file, and not a parser or formatter before it", async () => {
    const format = "! grep -r JSON src";
    const checks = { syntax: "node --check src/sum.cjs", format, unit: `test -f made && ${TEST}` };
    const findings = await drill(checks, {}, { setup: "touch made" });
    assert.deepEqual(outcomes(findings), ["passed", "passed"]);
    assert.match(findings[1].text, /^The check "unit" noticed when src\/sum\.cjs was made to fail/);
  });

  it("exposes `true`, and a test command that runs no tests", async () => {
    const files = { "test/sum.cjs": "", "run.cjs": "", "jest.config.js": "exports.a = 1;\n" };
    const noTests = "node jest.config.js && node --test";
    const [, finding] = await drill({ none: "true", test: noTests }, files);
    assert.equal(finding.outcome, "failed");
    assert.match(
      finding.text,
      /No check noticed that src\/sum.cjs, src\/aside.cjs had been broken/,
    );
  });

  it("exposes a runner that loads the code and then skips every test", async () => {
    const skipped = 'require("../src/sum.cjs");\nrequire("node:test").skip("sums", () => {});\n';
    const [, finding] = await drill({ test: "node --test" }, { "test/sum.cjs": skipped });
    assert.equal(finding.outcome, "failed");
    assert.match(finding.text, /"test" loads your code but says that no test passed/);
  });

  it("does not take a formatter's complaint for a test's", async () => {
    const [, finding] = await drill({ format: "! grep -r JSON src" });
    assert.equal(finding.outcome, "failed");
    assert.match(finding.text, /"format"\) fails on a harmless edit too/);
  });

  it("tries other files before it concludes, and says which went unnoticed", async () => {
    const files = {
      "test/sum.cjs": "",
      "test/all.cjs": 'require("../src/s" + "um.cjs");\n',
      "test/unused.cjs": 'require("../src/aside.cjs"); require("../src/other.cjs");\n',
      "test/other.cjs": 'require("../src/aside.cjs");\n',
      "src/other.cjs": "exports.other = 1\r\n",
    };
    const [, finding] = await drill({ test: "node test/all.cjs" }, files);
    assert.equal(finding.outcome, "passed");
    assert.match(
      finding.text,
      /sum.cjs was made .* No check noticed it in src\/aside.cjs, src\/other/,
    );
  });

  it("says how little it shows in a language that it cannot make fail at run time", async () => {
    const config = { checks: { compile: "grep class Cart.java" } };
    const java = await open({ files: { "Cart.java": "class Cart {}\n" }, config });
    assert.match((await drillPart(java, drillChecks))[1].text, /does not show that tests run/);

    const bare = await open({
      files: { "test/a.txt": "a\n" },
      config: { checks: { test: "true" } },
    });
    assert.deepEqual(outcomes(await drillPart(bare, drillChecks)), ["passed", "failed"]);
  });

  it("exposes `checks: none`, soft checks alone, and a red trunk", async () => {
    assert.match((await drill("none"))[0].text, /"checks: none", so broken code could land/);
    assert.match((await drill({ test: { run: TEST, soft: true } }))[0].text, /Every check is soft/);
    const red = await drill({ test: "echo no luck; false" });
    assert.deepEqual(outcomes(red), ["failed"]);
    assert.match(red[0].detail, /no luck/);
  });

  it("leaves no worktree behind when git fails half-way through making one", async () => {
    const shop = await open({ files: { ...SUM_PROJECT, ".gitattributes": "*.cjs filter=x\n" } });
    const filter = { clean: "cat", smudge: "false", required: "true" };
    for (const [key, value] of Object.entries(filter))
      shop.repo.git("config", `filter.x.${key}`, value);
    const before = traces(shop);
    await assert.rejects(drillPart(shop, drillChecks), /smudge/);
    assert.deepEqual(traces(shop), before);
  });

  it("stops its check and leaves nothing behind on Ctrl+C", async () => {
    const shop = await open({ files: SUM_PROJECT });
    const pidFile = join(shop.machine.root, "pid");
    shop.configure({
      checks: { test: `echo $$ > ${pidFile}.new; mv ${pidFile}.new ${pidFile}; exec sleep 600` },
    });
    const before = traces(shop);
    const { child, ended } = shop.machine.startCli(shop.repo.path, ["drill"]);
    await shop.until(() => existsSync(pidFile) || child.exitCode !== null);
    assert.notDeepEqual(traces(shop), before);

    child.kill("SIGINT");
    const { code, stderr } = await ended;
    assert.equal(code, 1);
    assert.match(stderr, /The drill was stopped.*\nNext:/);
    assert.equal(isAlive(Number(readFileSync(pidFile, "utf8"))), false);
    assert.deepEqual(traces(shop), before);
  });
});
