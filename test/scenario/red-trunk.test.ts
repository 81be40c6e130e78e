import assert from "node:assert/strict";
import { join } from "node:path";
import { configOf } from "../../src/engine/api/views/config";
import { queueOf } from "../../src/engine/api/views/queue";
import { held, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { BROKEN, shops } from "../support/shop";

describe("a trunk whose checks do not pass", () => {
  const open = shops();

  it("pays for no session, confirms it once for all, and goes on when the operator fixes it", async () => {
    const shop = await open({ files: { "a.txt": BROKEN } });
    const ids = [shop.add("B"), shop.add("C")];
    await shop.settle();
    for (const id of ids) {
      assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["waiting", 0]);
      assert.match(shop.task(id).reason, /Trunk \(main\) is already red.*"test"/);
      assert.match(shop.task(id).detail, /a\.txt:BROKEN/);
    }
    assert.deepEqual([shop.agents.turns.length, shop.checkRuns().length], [0, 2]);

    shop.repo.commit("Fix", { "a.txt": "mended\n" });
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["done", "done"]);
  });

  it("is not called red while the checkout has what a worktree lacks, and that is named", async () => {
    const shop = await open({
      files: { "a.txt": "", ".gitignore": "generated\nnode_modules\n" },
      config: { setup: "true", checks: { test: 'test -n "$SHOP_MODE" && cat generated/b c.txt' } },
    });
    shop.repo.write({ "generated/b": "", "c.txt": "", "node_modules/d": "" });
    Object.assign(shop.context.env, { SHOP_MODE: "test", UNRELATED: "1" });
    const id = shop.add("B");
    await shop.settle();
    assert.doesNotMatch(shop.task(id).reason, /\bred\b/);
    assert.match(
      shop.task(id).reason,
      /ignored files \(generated\/\), uncommitted changes \(c\.txt\), and variables \(SHOP_MODE\)/,
    );
  });

  it("lets a task marked as the fix run, and releases the others when it lands", async () => {
    const shop = await open({ files: { "a.txt": BROKEN } });
    const other = shop.add("Other");
    const fix = shop.add("Fix", writes({ "a.txt": "mended\n" }));
    await shop.settle();
    shop.do("fixTrunk", { id: fix });
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["Other", "Fix", "Start"]);
    assert.match(shop.turns(fix)[0].prompt, /checks fail on trunk today/);
    assert.equal(shop.task(other).rounds, 1);
  });

  it("charges no round when trunk turns red under a task", async () => {
    const shop = await open();
    const build = held(writes({ "b.txt": "b" }));
    const id = shop.add("B", build);
    await shop.start();
    await build.reached;
    shop.repo.commit("Break", { "a.txt": BROKEN });
    build.release();
    await shop.settle();
    assert.match(shop.task(id).reason, /already red/);

    shop.repo.commit("Mend", { "a.txt": "mended\n" });
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.task(id).rounds, shop.turns(id).length],
      ["done", 1, 1],
    );
  });

  it('tells "cannot run here" from red, and looks again on a retry', async () => {
    const shop = await open();
    const script = join(shop.machine.root, "tool.sh");
    shop.configure({ checks: { test: `test -e '${script}' || no-such-tool` } });
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /cannot run here/);
    assert.match(shop.task(id).detail, /no-such-tool.*not found/);

    writeFiles(shop.machine.root, { "tool.sh": "" });
    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("points at the config's line for a mistyped check, an unknown trunk and a broken file", async () => {
    const shop = await open();
    const write = (text: string) => shop.repo.write({ ".millwright/config.yaml": text });
    const lineOfWait = () => queueOf(shop.context, shop.projectId).items[0].place?.line;
    const problems = () =>
      configOf(shop.context, shop.projectId).problems.map((one) => `${one.line} ${one.message}`);
    write("checks:\n  lint: 'true'\n  test: no-such-tool\n");
    const id = shop.add("B");
    await shop.settle();
    assert.equal(lineOfWait(), 3);

    write("checks:\n  test: 'false'\n");
    await shop.settle();
    assert.match(shop.task(id).reason, /already red/);
    assert.equal(lineOfWait(), undefined);

    write("checks: none\ntrnk: main\n");
    await shop.settle();
    assert.equal(lineOfWait(), 2);

    await shop.stop();
    write("checks: none\n\ntrunk: mian\n");
    assert.deepEqual(problems(), ['3 trunk: there is no branch "mian". Did you mean "main"?']);
    shop.repo.git("branch", "mian");
    shop.repo.git("pack-refs", "--all");
    assert.deepEqual(problems(), []);
  });

  it("reports a set-up command that fails on trunk as unable to run", async () => {
    const shop = await open({ config: { setup: "echo no lock file; exit 1" } });
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /cannot run here.*set-up command exited with code 1/);
    assert.equal(shop.agents.turns.length, 0);
  });

  it('lands unchecked only under "checks: none", and reports the skip', async () => {
    const shop = await open({ config: { checks: {} } });
    assert.throws(() => shop.add("B"), /name at least one check.*checks: none/);
    shop.configure({ checks: "none" });
    const id = shop.add("B");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.ok(!shop.task(id).gates.some(({ gate }) => gate === "checks"));
    assert.match(shop.task(id).notVerified.join(), /"Your checks" did not run.*"checks: none"/);
  });
});
