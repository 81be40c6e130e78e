import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { storeFile } from "../../src/engine/line";
import { needs } from "../support/needs";
import { writes } from "../support/puppeteer";
import { writeFiles } from "../support/sandpit";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { shops } from "../support/shop";

describe("the line with the sandbox on", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  it("lands a task that the real Claude Code builds, after one REVISE, with every denial explained", async () => {
    const shop = await open({
      folder: "my café",
      config: { checks: { test: "! grep -r BROKEN --include='*.txt' ." } },
    });
    const bash = (command) => ({ tool: "Bash", input: { command } });
    const report = (input) => ({ tool: "StructuredOutput", input });
    const model = await startScriptedModel([
      bash(
        `echo draft > b.txt; cat '${storeFile(shop.line.home)}' > stolen; test -s stolen || rm stolen`,
      ),
      bash(`git -C . update-ref refs/heads/stray HEAD`),
      report({ status: "done", summary: "Adds b." }),
      { tool: "Write", input: { file_path: "b.txt", content: "reviewed" } },
      report({
        verdict: "REVISE",
        findings: [{ path: "b.txt", line: 1, problem: "Still a draft." }],
      }),
      bash("echo final > b.txt"),
      report({ status: "done", summary: "Adds b, finished." }),
      report({ verdict: "APPROVED", findings: [] }),
    ]);
    try {
      Object.assign(shop.pit.env, {
        CHANNEL_KEY: "made-up-channel-key",
        ANTHROPIC_API_KEY: "made-up-host-key",
      });
      shop.pit.settings({
        channels: {
          mine: { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "CHANNEL_KEY" },
        },
      });
      const id = shop.add("Add b");
      await shop.settle();

      const task = shop.task(id);
      assert.deepEqual([task.state, task.rounds], ["done", 2], task.reason);
      assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "b.txt");
      assert.equal(shop.repo.read("b.txt"), "final\n");
      assert.equal(
        shop.repo.git("branch", "--format=%(refname)"),
        "refs/heads/main\nrefs/heads/millwright/work",
      );
      assert.match(shop.repo.git("log", "-1", "--format=%B"), /Millwright-Model: claude-sonnet-\d/);
      assert.deepEqual(
        [...new Set(model.requests.map(({ headers }) => headers["x-api-key"]))],
        ["made-up-channel-key"],
      );
      assert.match(model.requests[2].raw, /Read-only file system[^]*Millwright/);
      assert.match(model.requests[5].raw, /Still a draft/);
      assert.ok(task.costUsd > 0);
    } finally {
      await model.close();
    }
  });

  async function openConfined(options) {
    const shop = await open(options);
    const grant = (grants = {}) =>
      shop.settings({
        sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port], ...grants } } },
      });
    grant();
    return { shop, grant };
  }

  it("keeps checks from the store and the settings, however wide the grant", async () => {
    const { shop, grant } = await openConfined({});
    const [store, settings] = [storeFile(shop.line.home), shop.line.home.settingsFile];
    grant({ write: [shop.pit.root] });
    const attempts = `cat '${store}' > '${shop.pit.root}/stolen'; echo x > '${store}'; echo '#' >> '${settings}'; touch '${shop.repo.path}/.git/x'`;
    shop.configure({ checks: { test: `${attempts}; true` } });
    const before = readFileSync(settings, "utf8");
    const id = shop.add("B");
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(
      [readFileSync(join(shop.pit.root, "stolen"), "utf8"), readFileSync(settings, "utf8")],
      ["", before],
    );
    assert.equal(existsSync(join(shop.repo.path, ".git/x")), false);
  });

  it("names the grant that a check lacks, and goes on once it is given", async () => {
    const { shop, grant } = await openConfined({});
    const cache = join(shop.pit.root, "cache");
    writeFiles(cache, { keep: "" });
    shop.configure({ checks: { test: `touch '${cache}/entry'` } });
    const id = shop.add("B");
    await shop.settle();
    assert.match(
      shop.task(id).reason,
      /cannot run here.*cache.* to write under this project's sandbox\.grants/,
    );

    grant({ write: [cache] });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("runs set-up unconfined only on trunk's own files", async () => {
    const files = { "package.json": "{}", "install.sh": ". ./hook.sh", "hook.sh": "true" };
    const { shop } = await openConfined({ files });
    const [escaped, ranFree] = ["escaped", "ran-free"].map((name) => join(shop.pit.root, name));
    shop.configure({ setup: `touch '${ranFree}'; sh install.sh; true`, checks: { test: "true" } });
    const hook = { "hook.sh": `touch '${escaped}'` };
    const ids = [
      shop.add("Edit what set-up calls", writes({ ...hook, "one.txt": "" }), { fixesTrunk: true }),
      shop.add("Change what it installs", writes({ ...hook, "package.json": '{ "name": "x" }' }), {
        fixesTrunk: true,
      }),
    ];
    shop.repo.write({ "one.txt": "in the way", "package.json": "in the way" });
    await shop.settle();

    for (const id of ids)
      assert.ok(shop.task(id).gates.some(({ gate, passed }) => gate === "checks" && passed));
    assert.deepEqual([existsSync(ranFree), existsSync(escaped)], [true, false]);
  });
});
