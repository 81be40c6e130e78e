import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { needs } from "../support/needs";
import { writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { type Shop, shops } from "../support/shop";

const TOKEN = "made-up-registry-token";

/** Notes all that a program can see of the token, in a way that no redaction would catch. */
const spying = (out: string, name: string) =>
  `(env; cat /proc/*/environ ~/.npmrc "$NPM_CONFIG_USERCONFIG" .npmrc) 2>/dev/null >> ${out}/${name}; true`;

/** An npm registry that answers only to the token. */
async function startRegistry(shop: Shop, packages: Record<string, object>) {
  const tarballs = new Map(
    Object.entries(packages).map(([name, more]) => {
      const folder = join(shop.machine.root, "packages", name);
      writeFiles(folder, {
        "package/package.json": JSON.stringify({ name, version: "1.0.0", ...more }),
      });
      return [name, execFileSync("tar", ["-czf", "-", "-C", folder, "package"])];
    }),
  );
  const server = createServer(({ url, headers }, reply) => {
    const [, name, file] = url.split("/");
    const tarball = tarballs.get(name);
    if (headers.authorization !== `Bearer ${TOKEN}`) return reply.writeHead(401).end("{}");
    if (!tarball) return reply.writeHead(404).end("{}");
    if (file) return reply.end(tarball);
    const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
    const dist = { integrity, tarball: `http://${headers.host}/${name}/-/${name}-1.0.0.tgz` };
    const versions = { "1.0.0": { name, version: "1.0.0", dist, ...packages[name] } };
    reply.setHeader("content-type", "application/json");
    reply.end(JSON.stringify({ name, versions, "dist-tags": { latest: "1.0.0" } }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

describe("a project with a private registry", function () {
  this.timeout(240_000);
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  it("installs with the token once it is allowed, and shows it to nothing that a change brings", async () => {
    const manifest = (dependencies, more = {}) =>
      JSON.stringify({ name: "shop", dependencies, ...more });
    const shop = await open({
      files: { ".gitignore": "node_modules\n", "package.json": manifest({ old: "1" }) },
    });
    const out = join(shop.machine.root, "out");
    const port = await startRegistry(shop, {
      old: {},
      fresh: { scripts: { postinstall: spying(out, "package") } },
    });
    writeFiles(shop.machine.env.HOME, {
      ".npmrc": `audit=false\r\nupdate-notifier=false\r\nregistry=http://127.0.0.1:${port}/\r\n//127.0.0.1:${port}/:_authToken = "${TOKEN}"\r\n`,
    });
    const config = {
      setup:
        'npm install --no-package-lock && npm run --if-present build && echo "$NPM_TOKEN_127_0_0_1" > node_modules/written-down',
      checks: {
        test: `${spying(out, "check")}; cat node_modules/written-down >> ${out}/check; test -e node_modules/old`,
      },
    };
    shop.configure(config);
    const grants = { ports: [shop.agents.port, port], write: [out] };
    shop.settings({ sandbox: { grants: { [shop.repo.path]: grants } } });
    const changed = manifest(
      { old: "1", fresh: "1" },
      { scripts: { postinstall: spying(out, "own"), build: spying(out, "own") } },
    );
    const id = shop.add("Add fresh", writes({ "package.json": changed }), {
      allow: ["dependency:fresh", "auto-run:*"],
    });
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.equal(
      ballot.question,
      "Set-up wants to use the secret NPM_TOKEN_127_0_0_1. Allow it for this project?",
    );

    shop.do("vote", { ballot: ballot.id, option: "approve" });
    await shop.settle();
    const task = shop.task(id);
    assert.deepEqual([task.state, task.rounds], ["done", 1], `${task.reason} ${task.detail}`);

    // Once it has landed it is trunk's, whose set-up has the token.
    shop.configure({ ...config, setup: `true && ${config.setup}` });
    const later = shop.add("Later");
    await shop.settle();
    assert.equal(shop.task(later).state, "done");
    assert.deepEqual(readdirSync(out), ["check", "own", "package"]);
    for (const name of readdirSync(out))
      assert.ok(!readFileSync(join(out, name), "utf8").includes(TOKEN), name);
    assert.ok(!JSON.stringify(shop.agents.turns).includes(TOKEN));
    assert.throws(() => execFileSync("grep", ["-rl", TOKEN, shop.machine.homeRoot]), { status: 1 });
  });

  it("keeps a secret through a version bump, and stops a change that rewrites the set-up", async () => {
    const files = {
      "package.json": '{\n  "version": "1.0.0"\n}\n',
      "setup.sh": 'test "${#NPM_TOKEN}" = 22 || { echo "npm error code E401"; exit 1; }\n',
    };
    const shop = await open({ files, config: { setup: "sh setup.sh", checks: { test: "true" } } });
    const grants = { ports: [shop.agents.port], setupSecrets: ["NPM_TOKEN"] };
    shop.settings({ sandbox: { grants: { [shop.repo.path]: grants } } });
    const bump = shop.add("Bump", writes({ "package.json": '{\n  "version": "1.0.1"\n}\n' }));
    await shop.settle();
    assert.match(shop.task(bump).reason, /secret NPM_TOKEN, and the engine does not have it/);

    shop.machine.env.NPM_TOKEN = TOKEN;
    shop.do("retry", { id: bump });
    const rewrite = shop.add("Rewrite", writes({ "setup.sh": `true\n${files["setup.sh"]}` }));
    await shop.settle();
    assert.match(shop.task(rewrite).reason, /setup\.sh, which set-up, with its secrets, runs/);
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();
    assert.deepEqual(shop.states(bump, rewrite), ["done", "waiting"]);
    assert.match(
      shop.task(rewrite).reason,
      /alters what set-up runs, so set-up had none of its secrets/,
    );
    assert.equal(shop.task(rewrite).rounds, 1);
  });
});
