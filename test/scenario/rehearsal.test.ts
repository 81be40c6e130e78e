import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { applySetup, proposeSetup } from "../../src/setup/proposal";
import { rehearse } from "../../src/setup/rehearsal";
import type { Files } from "../support/machine";
import { needs } from "../support/needs";
import { type Shop, shops } from "../support/shop";

describe("setting a project up", () => {
  const open = shops();
  const unset = async (files: Files) => {
    const shop = await open({ files });
    shop.repo.write({ ".millwright": null });
    return shop;
  };
  const config = (shop: Shop) => parse(shop.repo.read(".millwright/config.yaml"));
  const makefile = (targets: object) =>
    Object.entries(targets)
      .map(([name, line]) => `${name}:\n\t${line}\n`)
      .join("");

  async function rehearsed(shop: Shop, options: object) {
    const proposal = await proposeSetup(shop.context, shop.repo.path);
    applySetup(shop.context, proposal, { copy: [], hosts: [], setupSecrets: [] });
    const signal = new AbortController().signal;
    return rehearse(shop.context, proposal, { signal, onActivity() {}, ...options });
  }

  it("leaves out a check whose program is missing, and says so there and in the config", async () => {
    const shop = await unset({ Makefile: makefile({ lint: "absent-linter .", test: "true" }) });
    const { stdout } = await shop.cli("init", "--yes");
    assert.match(stdout, /"lint" fails.*absent-linter, which is not installed[^]*That passed/);
    assert.deepEqual(config(shop).checks, { test: "make test" });
    assert.match(shop.repo.read(".millwright/config.yaml"), /# Left out.*\n# +make lint/);
  });

  it("leaves out no check while the tests fail too, copies nothing, and says what differs", async () => {
    const targets = { lint: "cat .env", test: "cat .env" };
    const shop = await unset({ Makefile: makefile(targets), ".gitignore": ".env\n" });
    shop.repo.write({ ".env": "A=1\n" });
    const { stdout, code } = await shop.cli("init", "--yes");
    assert.match(stdout, /"test" fails.*Your checkout has ignored files \(\.env\)/);
    assert.deepEqual([code, config(shop).copy], [0, undefined]);
    assert.deepEqual(config(shop).checks, { lint: "make lint", test: "make test" });

    const asked = [];
    const ask = async ({ answers }) => (asked.push(answers.map(({ label }) => label)), answers[0]);
    assert.equal((await rehearsed(shop, { ask })).kind, "passed");
    assert.deepEqual(asked, [
      ["Copy .env into each worktree", 'Leave out the check "lint"', "Try again"],
    ]);
    assert.deepEqual(config(shop).copy, [".env"]);
  });

  it("gives failing tests CI's variables unasked, and offers the shell's, but for a secret", async () => {
    const shop = await unset({
      Makefile: makefile({ test: 'test "$$MODE $$FLAVOUR" = "007 mint" # DB_PASSWORD DBHOST' }),
      ".gitlab-ci.yml": "a: { variables: { MODE: '007' }, script: [make test] }",
    });
    Object.assign(shop.machine.env, { FLAVOUR: "mint", DB_PASSWORD: "sunset", DBHOST: "prod" });
    const { stdout } = await shop.cli("init", "--yes");
    assert.match(stdout, /Answer: Set MODE as CI does[^]*variables \(.*FLAVOUR/);
    assert.equal(config(shop).env, undefined);
    const file = ".millwright/config.yaml";
    shop.repo.write({ [file]: `env:\n  # TZ: UTC\n${shop.repo.read(file)}` });

    const asked = [];
    const ask = async ({ answers }) => (asked.push(answers.map(({ label }) => label)), answers[0]);
    assert.equal((await rehearsed(shop, { ask })).kind, "passed");
    assert.deepEqual(asked[0], [
      "Set MODE as CI does",
      "Set FLAVOUR as your shell does",
      "Try again",
    ]);
    assert.deepEqual(config(shop).env, { MODE: "007", FLAVOUR: "mint" });
    assert.match(shop.repo.read(file), /# TZ: UTC/);
  });

  it("still offers the usual form of CI's check when it is run again", async () => {
    const shop = await unset({
      "package.json": JSON.stringify({ scripts: { test: 'test -z "$STRICT"' } }),
      ".husky/pre-push": "STRICT=1 npm test\n",
    });
    assert.equal((await rehearsed(shop, { ask: async () => undefined })).kind, "stopped");
    assert.equal(
      (await rehearsed(shop, { ask: async ({ answers }) => answers[0] })).kind,
      "passed",
    );
    assert.deepEqual(config(shop).checks, { test: "npm test" });
  });

  it("never leaves out the only tests, whatever they are called", async () => {
    const shop = await unset({
      "package.json": JSON.stringify({ scripts: { lint: "true", "test:unit": "false" } }),
      ".husky/pre-push": "npm run test:unit\n",
    });
    assert.doesNotMatch((await shop.cli("init", "--yes")).stdout, /That passed/);
    assert.deepEqual(Object.keys(config(shop).checks), ["lint", "test:unit"]);
  });

  it("starts the database that the compose file names, without a migration that fails", async function () {
    needs(this, "postgres");
    needs(this, "sandbox");
    const scripts = { migrate: "false", test: "psql -c 'select 1'" };
    const shop = await unset({
      "package.json": JSON.stringify({ scripts }),
      "compose.yaml": "services: { db: { image: postgres } }",
    });
    shop.settings({ sandbox: { mode: "required" } });
    const { stdout } = await shop.cli("init", "--yes");
    assert.match(stdout, /prepared by npm run migrate[^]*Do not prepare postgres[^]*That passed/);
    assert.deepEqual(config(shop).services, { postgres: {} });
  });

  it("grants the host that set-up is seen to need, and not the one that a check wants", async () => {
    const fetch = (host: string) =>
      `test "$(curl -s -o /dev/null -w '%{http_code}' http://${host}/)" != 403`;
    const scripts = { postinstall: fetch("downloads.invalid"), test: fetch("api.invalid") };
    const shop = await unset({ "package.json": JSON.stringify({ scripts, dependencies: {} }) });
    shop.settings({ sandbox: { grants: { [shop.repo.path]: { hosts: [] } } } });
    const { stdout } = await shop.cli("init", "--yes");
    const settings = parse(readFileSync(join(shop.machine.homeRoot, "settings.yaml"), "utf8"));
    assert.deepEqual(settings.sandbox.grants[shop.repo.path].hosts, ["downloads.invalid"]);
    assert.match(stdout, /"test" fails.*did not let it reach api\.invalid/);
  });

  it("stops when it is cancelled, and leaves no worktree", async () => {
    const shop = await unset({ Makefile: makefile({ test: "tail -f /dev/null" }) });
    const stop = new AbortController();
    const options = { signal: stop.signal, onActivity: () => stop.abort() };
    assert.equal((await rehearsed(shop, options)).kind, "cancelled");
    assert.deepEqual(readdirSync(shop.context.home.worktrees), []);
    assert.equal(shop.repo.git("worktree", "list").split("\n").length, 1);
  });

  it("runs no check for a script that calls init on a project that is set up", async () => {
    const shop = await open();
    assert.match((await shop.cli("init", "--yes")).stdout, /Kept/);
    assert.equal(existsSync(shop.checkLog), false);
  });

  it("has doctor name a program that is not installed", async () => {
    const shop = await open({ config: { setup: "absent-pnpm install" } });
    const { stdout, code } = await shop.cli("doctor");
    assert.match(stdout, /programs +Set-up or a check calls absent-pnpm/);
    assert.equal(code, 1);
  });
});
