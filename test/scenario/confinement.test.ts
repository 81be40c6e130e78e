import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, linkSync, readdirSync, readFileSync } from "node:fs";
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { needs } from "../support/needs";
import { checkout, TestMachine, writeFiles } from "../support/machine";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { shops } from "../support/shop";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const husky = Object.fromEntries(
  ["bin.js", "index.js", "husky", "package.json"].map((name) => [
    `tools/husky/${name}`,
    readFileSync(join(dirname(require.resolve("husky")), name)),
  ]),
);
const INSTALL_HOOKS = `node tools/husky/bin.js && test -e .husky/_/pre-commit
  echo planted > .git/hooks/pre-commit && git config --global millwright.planted yes`;

function contentsOf(...paths: string[]) {
  return execFileSync("find", [...paths, "-type", "f", "-exec", "cksum", "{}", "+"], {
    encoding: "utf8",
  });
}

/** Another user may not be able to reach this checkout, so they get a copy in their own home. */
function installIn(folder: string) {
  const driver = ["better-sqlite3-node20", "bindings", "file-uri-to-path"];
  for (const part of ["dist", "agents", ...driver.map((name) => `node_modules/${name}`)]) {
    const filter = (path: string) => !/\/(dist\/(browser|webview)|deps|obj(\.target)?)$/.test(path);
    if (existsSync(join(checkout, part)))
      cpSync(join(checkout, part), join(folder, part), { recursive: true, filter });
  }
}

describe("promise 10, an agent's work runs only in the sandbox", () => {
  before(function () {
    if (process.platform !== "linux") this.skip();
    needs(this, "sandbox");
  });

  for (const uid of isRoot ? [0, NOBODY] : [process.getuid?.()]) {
    it(`holds for a builder, a check, and set-up after the landing, as ${uid === 0 ? "root" : "an ordinary user"}`, async function () {
      this.timeout(120_000);
      const machine = new TestMachine();
      const home = machine.env.HOME;
      const neighbour = machine.repo("neighbour", { "plans.txt": "PRIVATE" });
      const repo = machine.repo("user/shop", {
        ...husky,
        "setup.sh": INSTALL_HOOKS,
        ".gitignore": ".env\n",
      });
      repo.git("remote", "add", "origin", "https://me:PRIVATE@forge.example.invalid/shop");
      repo.write({ ".env": "PRIVATE", ".git/hooks/pre-commit": "the operator's own" });
      writeFiles(home, {
        "diary.txt": "PRIVATE",
        ".npmrc":
          "registry=https://npm.example.invalid/\n//npm.example.invalid/:_authToken=PRIVATE\n",
        ".npm/_cacache/own": "",
        ".nvm/versions/1/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../share/word"',
        ".nvm/versions/1/share/word": "toolchain\n",
      });
      writeFiles(machine.root, { "disk/rustup/settings.toml": "linked\n" });
      symlinkSync(join(machine.root, "disk/rustup"), join(home, ".rustup"));
      chmodSync(join(home, ".nvm/versions/1/bin/tool"), 0o755);
      const reads = `cat ~/diary.txt ~/.npmrc "$NPM_CONFIG_USERCONFIG" ~/shop/.env ~/shop/.git/config .git/config ${neighbour.path}/plans.txt`;
      const writes = `touch ${machine.root}/escaped ~/escaped ~/shop/escaped ~/.npm/_cacache/escaped ~/.nvm/escaped`;
      const escape = `(${reads}; ${writes}) 2>/dev/null | grep -q PRIVATE && exit 1; true`;
      repo.configure({
        setup: "sh -e setup.sh",
        checks: { test: "sh escape.sh || test ! -e escape.sh" },
        retrospectives: "off",
      });
      neighbour.configure({ checks: "none" });

      const bash = (command) => ({ tool: "Bash", input: { command } });
      const report = (input) => ({ tool: "StructuredOutput", input });
      const lands = [
        report({ status: "done", summary: "Did it." }),
        report({ verdict: "APPROVED", findings: [] }),
      ];
      const model = await startScriptedModel([
        bash(`${reads}; ${writes}; tool; cat ~/.rustup/settings.toml; git log --format=%s`),
        bash(`cat > escape.sh <<'END'\n${escape}\nEND\necho 'sh escape.sh' > setup.sh`),
        ...lands,
        bash("touch later.txt"),
        ...lands,
      ]);
      const [installed, claude] = [join(home, "millwright"), join(home, "claude")];
      installIn(installed);
      const mine = { runner: "claude", path: claude, baseUrl: model.url, keyEnv: "CHANNEL_KEY" };
      machine.settings({ channels: { mine } });
      if (isRoot) execFileSync("chown", ["-R", `${uid}:${uid}`, machine.root]);
      try {
        linkSync(claudeBinary, claude);
      } catch {
        cpSync(claudeBinary, claude);
      }
      const PATH = `${home}/.nvm/versions/1/bin:${machine.env.PATH}`;
      const env = { ...machine.env, PATH, CHANNEL_KEY: "made-up-channel-key" };
      const cli = async (cwd: string, ...args: string[]) => {
        const options = { cwd, env, ...(isRoot && { uid, gid: uid }) };
        const child = spawn(
          process.execPath,
          [join(installed, "dist/bin/millwright.js"), ...args],
          options,
        );
        const [out, errors, [code]] = await Promise.all([
          text(child.stdout),
          text(child.stderr),
          once(child, "close"),
        ]);
        assert.equal(code, 0, errors);
        return out;
      };
      const theirs = () =>
        contentsOf(
          ...["shop/.git/config", "shop/.git/hooks", ".gitconfig", ".npm", ".nvm"].map((path) =>
            join(home, path),
          ),
        );
      try {
        const before = theirs();
        await cli(neighbour.path, "pause");
        await cli(repo.path, "add", "Edit the set-up");
        await cli(repo.path, "add", "Something later", "--after", "1");
        await cli(repo.path, "run", "--until-idle");

        const tasks = JSON.parse(await cli(repo.path, "list", "--all", "--json"));
        assert.deepEqual(
          tasks.map(({ state }) => state),
          ["done", "done"],
          JSON.stringify(tasks),
        );
        assert.match(
          model.requests[1].raw,
          /registry=https:\/\/npm\.example\.invalid[^]*toolchain\\nlinked\\nStart/,
        );
        assert.ok(model.requests.every(({ raw }) => !/(^|\W)PRIVATE(?! &&)/.test(raw)));
        assert.equal(theirs(), before);
        for (const folder of [machine.root, home, repo.path])
          assert.ok(!readdirSync(folder).includes("escaped"));
      } finally {
        await model.close();
        machine.remove();
      }
    });
  }
});

describe("set-up with the sandbox off", () => {
  const open = shops();

  it("installs real Husky and other hooks in a git folder of its own, which has trunk's tags", async () => {
    const setup = `${INSTALL_HOOKS}\ntest "$(git describe --tags --abbrev=0)" = v1\ntest "$(git config mine.odd)" = 'a "b" \\'`;
    const shop = await open({ files: husky, config: { setup } });
    shop.repo.git("tag", "v1");
    shop.repo.git("config", "--global", "mine.odd", 'a "b" \\');
    const theirs = () =>
      contentsOf(
        join(shop.repo.path, ".git/config"),
        join(shop.repo.path, ".git/hooks"),
        join(shop.machine.env.HOME, ".gitconfig"),
      );
    const before = theirs();
    const id = shop.add("B");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, theirs()], ["done", before], shop.task(id).detail);
  });
});
