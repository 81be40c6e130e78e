import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { needs } from "../support/needs";
import { inTurn, writes } from "../support/scripted-agents";
import { checkout, writeFiles } from "../support/machine";
import { shops } from "../support/shop";

describe("real project shapes, with the sandbox on", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  it("lands in a pnpm workspace, whose links resolve to the candidate", async function () {
    this.timeout(180_000);
    const manifest = (name, more = {}) => JSON.stringify({ name, version: "1.0.0", ...more });
    const expects = (word) => `const assert = require("node:assert");
      assert.equal(require("lib"), "${word}");
      assert.ok(require.resolve("lib").startsWith(require("node:path").resolve("../..")));`;
    const shop = await open({
      files: {
        ".gitignore": "node_modules\n",
        "package.json": manifest("root", {
          scripts: { test: "pnpm --recursive --filter app test" },
        }),
        "pnpm-workspace.yaml": "packages: [packages/*]\n",
        "packages/lib/package.json": manifest("lib"),
        "packages/lib/index.js": 'module.exports = "old";',
        "packages/app/package.json": manifest("app", {
          scripts: { test: "node test.js" },
          dependencies: { lib: "workspace:*" },
        }),
        "packages/app/test.js": expects("old"),
      },
    });
    const { env } = shop.machine;
    env.PATH = `${join(checkout, "node_modules", ".bin")}:${env.PATH}`;
    const install = (cwd, more = {}) =>
      execFileSync("pnpm", ["install", "--offline", "--no-frozen-lockfile"], {
        cwd,
        env: { ...env, ...more },
      });
    install(shop.repo.path);
    shop.repo.commit("Lock", { "pnpm-lock.yaml": shop.repo.read("pnpm-lock.yaml") });
    shop.repo.write({ ".millwright": null });
    shop.settings({ sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port] } } } });
    assert.match((await shop.cli("init", "--yes")).stdout, /pnpm install --frozen-lockfile/);

    // Were the link to lead to the operator's checkout, round 1 would pass and round 2 fail.
    const change = shop.add(
      "Change lib",
      inTurn(
        writes({ "packages/lib/index.js": 'module.exports = "new";' }),
        writes({ "packages/app/test.js": expects("new") }),
      ),
    );
    const grow = shop.add(
      "Add a package",
      (turn) => {
        const reply = writes({
          "packages/extra/package.json": manifest("extra"),
          "packages/extra/index.js": "",
          "packages/lib/package.json": manifest("lib", { dependencies: { extra: "workspace:*" } }),
          "packages/lib/index.js": 'require("extra"); module.exports = "new";',
        })(turn);
        install(turn.cwd, { npm_config_store_dir: turn.env.npm_config_store_dir });
        return reply;
      },
      { after: [change], allow: ["package:packages/extra"] },
    );
    await shop.settle();

    assert.deepEqual(
      [shop.task(change).state, shop.task(change).rounds],
      ["done", 2],
      shop.task(change).detail,
    );
    assert.deepEqual(
      [shop.task(grow).state, shop.task(grow).rounds],
      ["done", 1],
      shop.task(grow).detail,
    );
    assert.doesNotMatch(shop.repo.git("ls-files"), /node_modules|pnpm-store/);
  });

  it("shares no installed file between a builder's worktree and the operator's checkout", async () => {
    const shop = await open({ files: { ".gitignore": "node_modules\n" } });
    const { env, root } = shop.machine;
    env.PATH = `${join(checkout, "node_modules", ".bin")}:${env.PATH}`;
    writeFiles(root, {
      "package/package.json": '{ "name": "dep", "version": "1.0.0" }',
      "package/index.js": "original",
    });
    execFileSync("tar", ["-czf", join(shop.repo.path, "dep.tgz"), "-C", root, "package"]);
    shop.repo.write({ "package.json": '{ "dependencies": { "dep": "file:dep.tgz" } }' });
    execFileSync("pnpm", ["install", "--offline"], { cwd: shop.repo.path, env });
    shop.repo.git("add", "dep.tgz", "package.json", "pnpm-lock.yaml");
    shop.repo.git("commit", "--message", "Depend");
    shop.configure({
      setup: "pnpm install --frozen-lockfile --offline",
      checks: { test: "grep original node_modules/dep/index.js" },
    });
    await shop.cli("init");
    const id = shop.add("Debug", writes({ "b.txt": "", "node_modules/dep/index.js": "patched" }));
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.repo.read("node_modules/dep/index.js")],
      ["done", "original"],
    );
  });
});
