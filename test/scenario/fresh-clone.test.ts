import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { recordsReads } from "../../src/system/access-times";
import { held, inTurn, writes } from "../support/scripted-agents";
import { BROKEN, type Shop, shops } from "../support/shop";

describe("promise 2: a pass means that a fresh clone would pass", () => {
  const open = shops();

  /** Returns how often it has run. */
  function setUpWith(shop: Shop, setup: string, test: string) {
    const log = join(shop.machine.root, "setup.log");
    shop.configure({ setup: `${setup}; echo "$PWD" >> '${log}'`, checks: { test } });
    return () => readFileSync(log, "utf8").match(/checks-\d+$/gm).length;
  }

  it("puts back what a check did to set-up's files, without running set-up again", async () => {
    const files = { ".gitignore": "deps\n", "a.txt": "one\n", "test.sh": "true" };
    const shop = await open({ files });
    const runs = setUpWith(
      shop,
      "mkdir deps; echo '! grep BROKEN *.txt' > deps/runner",
      "{ test -e deps/skip || sh deps/runner; } && sh test.sh",
    );
    shop.add("Spoil", writes({ "test.sh": "echo true > deps/runner; touch deps/skip" }));
    await shop.settle();
    const build = inTurn(writes({ "a.txt": BROKEN }), writes({ "a.txt": "two\n" }));
    const id = shop.add("Break", build);
    await shop.settle();
    assert.deepEqual([shop.task(id).rounds, shop.repo.read("a.txt")], [2, "two\n"]);
    if (recordsReads(shop.machine.root)) assert.equal(runs(), 1);
  });

  it("sets up again for a change to a source that set-up builds from, and for no other", async () => {
    const files = { ".gitignore": "dist\n", "src/a.txt": "one\n", "notes.md": "one\n" };
    const shop = await open({ files });
    const runs = setUpWith(shop, "mkdir dist; cat src/* > dist/all", "! grep BROKEN dist/all");
    shop.add("Notes", writes({ "notes.md": "two\n", "more.md": "new\n" }));
    await shop.settle();
    if (recordsReads(shop.machine.root)) assert.equal(runs(), 1);

    for (const path of ["src/a.txt", "src/b.txt"]) {
      const id = shop.add(path, inTurn(writes({ [path]: BROKEN }), writes({ [path]: "fine\n" })));
      await shop.settle();
      assert.deepEqual([shop.task(id).rounds, shop.repo.read(path)], [2, "fine\n"]);
    }
  });

  it("does not set up again because set-up asks git for a version", async function () {
    const shop = await open({ files: { ".gitignore": "version\n", "a.txt": "one\n" } });
    if (!recordsReads(shop.machine.root)) this.skip();
    const runs = setUpWith(shop, "git describe --always --dirty > version", "! grep dirty version");
    const id = shop.add("Edit", writes({ "a.txt": "two\n" }));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, runs()], ["done", 1]);
  });

  const builds = {
    "only lists a folder": ["ls pages > dist/all", "pages/BROKEN.md"],
    "reads the first file of its kind": ["cat pages/* > dist/all", "pages/b.css"],
    "looks for settings by name": ["cat pages/a.md > dist/all; cat .rc >> dist/all || :", ".rc"],
    "makes hard links": ["ln pages/a.md dist/all", "pages/a.md"],
  };
  for (const [how, [build, path]] of Object.entries(builds)) {
    it(`sets up again for a change to what a build takes in, when it ${how}`, async () => {
      const shop = await open({ files: { ".gitignore": "dist\n", "pages/a.md": "one\n" } });
      shop.configure({
        setup: `mkdir dist; sh -c "$BUILD"`,
        env: { BUILD: build },
        checks: { test: "! grep BROKEN dist/all" },
      });
      const mended = writes({ [path]: null, "fine.md": "fine\n", "pages/a.md": "two\n" });
      const id = shop.add("Break", inTurn(writes({ [path]: BROKEN }), mended));
      await shop.settle();
      assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
    });
  }

  it("does not copy the operator's older file over what set-up made", async () => {
    const shop = await open({ files: { ".gitignore": "gen\n", "a.txt": "one\n" } });
    shop.repo.write({ "gen/all": "one\n" });
    const checks = { test: "! grep BROKEN gen/all" };
    shop.configure({ copy: ["gen"], setup: "cat ?.txt > gen/all", checks });
    const id = shop.add("A", inTurn(writes({ "a.txt": BROKEN }), writes({ "a.txt": "two\n" })));
    await shop.settle();
    assert.deepEqual([shop.task(id).rounds, shop.repo.read("a.txt")], [2, "two\n"]);
  });

  it("drops what set-up made once the config has no set-up", async () => {
    const shop = await open({ files: { ".gitignore": "deps\n" } });
    setUpWith(shop, "mkdir deps; touch deps/tool", "test -e deps/tool");
    shop.add("One");
    await shop.settle();
    shop.configure({ checks: { test: "test -e deps/tool" } });
    const id = shop.add("Two");
    await shop.settle();
    assert.match(shop.task(id).reason, /already red/);
  });

  describe("while the operator looks at another branch", () => {
    const CONFIG = ".millwright/config.yaml";
    const lax = { retrospectives: "off", checks: { test: "true" } };
    const strict = { ...lax, checks: { test: "! grep -r BROKEN --include=*.txt ." } };
    const mendsInRoundTwo = () => inTurn(writes({ "a.txt": BROKEN }), writes({ "a.txt": "two\n" }));

    function commitConfig(shop: Shop, config: object | string) {
      shop.repo.write({ [CONFIG]: typeof config === "string" ? config : stringify(config) });
      shop.repo.git("add", "--force", CONFIG);
      shop.repo.git("commit", "-m", "Configure");
    }

    it("lands on the branch that it was added for, under that branch's checks", async () => {
      const shop = await open();
      const land = { approval: "ask" };
      commitConfig(shop, { ...strict, land });
      shop.repo.git("switch", "-c", "feature");
      commitConfig(shop, { ...lax, land, trunk: "feature" });
      const onFeature = shop.add("On feature", writes({ "b.txt": BROKEN }));
      shop.repo.git("switch", "main");
      const onMain = shop.add("On main", mendsInRoundTwo());
      shop.repo.git("switch", "feature");
      await shop.settle();
      for (const { id } of shop.ballots()) shop.do("vote", { ballot: id, option: "approve" });
      await shop.settle();

      assert.deepEqual([shop.task(onMain).rounds, shop.task(onFeature).rounds], [2, 1]);
      assert.deepEqual(shop.repo.subjects("main"), ["On main", "Configure", "Start"]);
      assert.deepEqual(shop.repo.subjects("feature").slice(0, 2), ["On feature", "Configure"]);
    });

    it("goes on, and takes new tasks, on a branch that is older than the config", async () => {
      const shop = await open();
      shop.repo.git("branch", "old");
      commitConfig(shop, strict);
      shop.repo.git("switch", "old");
      const id = shop.add("A", mendsInRoundTwo());
      await shop.settle();
      assert.deepEqual([shop.task(id).rounds, shop.repo.subjects("main")[0]], [2, "A"]);
    });

    it("keeps to edits of the config that are not committed", async () => {
      const shop = await open();
      commitConfig(shop, lax);
      shop.repo.write({ [CONFIG]: stringify(strict) });
      shop.repo.git("switch", "--detach");
      const id = shop.add("A", mendsInRoundTwo());
      await shop.settle();
      assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
    });

    it("names the branch whose config is broken", async () => {
      const shop = await open();
      commitConfig(shop, strict);
      const id = shop.add("A");
      shop.repo.git("branch", "other");
      commitConfig(shop, "checks: [");
      shop.repo.git("switch", "other");
      await shop.settle();
      assert.match(shop.task(id).reason, /^main:\.millwright\/config\.yaml/);
      assert.match(shop.task(id).next, /Switch to main/);

      shop.repo.git("branch", "--force", "main", "other");
      await shop.settle();
      assert.equal(shop.task(id).state, "done");
    });

    it("runs from the command line though the config of the branch in view is broken", async () => {
      const shop = await open();
      commitConfig(shop, strict);
      const id = shop.add("A");
      shop.repo.git("switch", "-c", "draft");
      commitConfig(shop, "checks: [");
      await shop.cli("run", "--until-idle");
      assert.equal(shop.task(id).state, "done");
    });

    it("undoes a task whose branch has since been renamed", async () => {
      const shop = await open();
      const id = shop.add("B", writes({ "b.txt": "b" }));
      await shop.settle();
      shop.repo.git("branch", "-m", "main", "stable");
      shop.configure({ trunk: "stable" });
      shop.do("undo", { id, reason: "Not wanted", rework: false });
      await shop.settle();
      assert.equal(shop.repo.subjects("stable")[0], `Revert #${id}: B`);
    });

    it("moves to another branch only when its own is gone and the operator retries", async () => {
      const shop = await open();
      const build = held(writes({ "b.txt": "b" }));
      const id = shop.add("B", build);
      await shop.start();
      await build.reached;
      shop.repo.git("branch", "-m", "main", "stable");
      shop.configure({ trunk: "stable" });
      build.release();
      await shop.settle();
      assert.match(shop.task(id).reason, /no branch "main"/);

      shop.do("retry", { id });
      await shop.settle();
      assert.deepEqual([shop.repo.subjects("stable"), shop.turns(id).length], [["B", "Start"], 1]);
    });
  });
});
