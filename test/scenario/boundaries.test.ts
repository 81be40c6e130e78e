import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { TestMachine } from "../support/machine";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { shops } from "../support/shop";

const LIBRARY = {
  "package.json": '{"name": "shop", "main": "src/index.js", "dependencies": {"a": "1", "b": "1"}}',
  "src/index.js": "export function total(a) {}\nexport function tax(a) {}\n",
};

describe("millwright boundaries", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  const check = async (folder) =>
    JSON.parse((await machine.cli(folder, ["boundaries", "--json"])).stdout);
  const permissions = (facts) => facts.map(({ floor, kind, name }) => `${floor} ${kind}:${name}`);

  it("judges staged, unstaged and untracked work from any folder, and changes nothing", async () => {
    const repo = machine.repo("shop", { ...LIBRARY, ".gitignore": "built\n" });
    repo.write({ "tools/a.js": 'import "left-pad";\n', "built/a.js": "1\n" });
    repo.git("add", "tools");
    repo.write({
      "src/index.js": "\uFEFFexport function total(a) {}\r\n",
      "src/old.js": 'export * from "./index.js";\n',
      ".claude/settings.json": "",
    });
    chmodSync(join(repo.path, ".claude/settings.json"), 0o444);
    const status = repo.git("status", "--porcelain");

    assert.deepEqual(permissions((await check(join(repo.path, "src"))).crossings), [
      "red package:tools",
      "red dependency:left-pad",
      "red interface:src/index.js#tax",
      "yellow facade:src/old.js",
    ]);
    const { code, stdout, stderr } = await machine.cli(repo.path, ["boundaries"]);
    assert.equal(code, 1);
    assert.match(stdout, /^red +package:tools\n +tools\/ is a new top-level folder\./);
    assert.match(stderr, /^4 crossings in 3 changed files\.\nNext: /);
    assert.equal(repo.git("status", "--porcelain"), status);
  });

  it("takes a file behind a pattern as public only if the closest entry exports it", async () => {
    const exports = { "./*": null, "./parts/*": "./src/*.js", "./parts/inner/*": null };
    const repo = machine.repo("shop", {
      "package.json": JSON.stringify({ name: "shop", exports }),
      "src/cart.js": "export function total() {}\n",
      "src/inner/sums.js": "export function add() {}\n",
    });
    repo.write({ "src/cart.js": "", "src/inner/sums.js": "" });
    const { crossings } = await check(repo.path);
    assert.deepEqual(permissions(crossings), ["red interface:src/cart.js#total"]);
  });

  it("passes clean work, and counts what it adds, removes and changes", async () => {
    const repo = machine.repo("shop", LIBRARY);
    repo.write({
      "package.json": LIBRARY["package.json"].replace('"a": "1", "b": "1"', '"a": "1.2"'),
      "src/index.js": `${LIBRARY["src/index.js"]}export const rate = 1;\n`,
    });
    const { tallies } = await check(repo.path);
    assert.deepEqual(
      tallies.filter(({ count }) => count > 0).map(({ of, how, names }) => [of, how, ...names]),
      [
        ["dependencies", "removed", "b"],
        ["dependencies", "changed", "a"],
        ["surface", "added", "src/index.js#rate"],
      ],
    );
    const { code, stdout } = await machine.cli(repo.path, ["boundaries"]);
    assert.deepEqual([code, stdout], [0, "Nothing to decide in 2 changed files.\n"]);
  });

  it("says what it could not read, and takes a syntax error for no removal", async () => {
    const repo = machine.repo("shop", LIBRARY);
    repo.write({
      "src/index.js": "export function total(a) {\nexport function tax(a {}\n",
      "src/Main.java": "class Main {}\n",
      "src/huge.js": `const a = [${"1,".repeat(600_000)}];\n`,
      "src/deep.py": `a = ${"[".repeat(20_000)}${"]".repeat(20_000)}\n`,
      "Cargo.toml": "[package\n",
    });
    const { crossings, notVerified } = await check(repo.path);
    assert.deepEqual(crossings, []);
    assert.match(notVerified[0], /not checked in src\/Main\.java/);
    for (const path of ["src/index.js", "src/huge.js", "Cargo.toml"])
      assert.ok(notVerified[1].includes(path), path);
  });

  it("says that a shell script and files saved as UTF-16 are not verified", async () => {
    const repo = machine.repo("shop", { ...LIBRARY, "requirements.txt": "six\n" });
    const utf16 = { "requirements.txt": "six\nrich\n", "src/index.js": LIBRARY["src/index.js"] };
    for (const [path, text] of Object.entries(utf16))
      writeFileSync(join(repo.path, path), `\uFEFF${text}`, "utf16le");
    repo.write({ "src/deploy.sh": "exit 0\n" });
    const { crossings, notVerified } = await check(repo.path);
    assert.deepEqual(crossings, []);
    assert.match(notVerified[0], /not checked in src\/deploy\.sh/);
    assert.match(notVerified[1], /requirements\.txt.*src\/index\.js.*not UTF-8/);
  });

  it("gives a crossing the same name and detail wherever its line is, and another change another", async () => {
    const repo = machine.repo("shop", LIBRARY);
    const keyFor = async (text) => {
      repo.write({ "src/index.js": `${text}\nexport function tax(a) {}\n` });
      return (await check(repo.path)).crossings.map(({ name, detail }) => [name, detail]);
    };
    const first = await keyFor("export function total(a, b) {}");
    assert.equal(first.length, 1);
    assert.deepEqual(await keyFor("// Sums.\n\nexport const total = (a,\n  b) => 1;"), first);
    assert.notDeepEqual(await keyFor("export function total(a, c) {}"), first);
  });

  it("follows re-exports that go round in a circle", async () => {
    const repo = machine.repo("shop", {
      ...LIBRARY,
      "src/index.js": 'export * from "./a.js";\nexport { loop } from "./a.js";\n',
      "src/a.js":
        'export * from "./index.js";\nexport { loop } from "./index.js";\nexport let a;\n',
    });
    repo.write({ "src/a.js": repo.read("src/a.js").replace("export let a;", "") });
    assert.deepEqual(permissions((await check(repo.path)).crossings), ["red interface:src/a.js#a"]);
  });

  it("refuses a repository with no commit, and a broken config", async () => {
    const empty = await machine.cli(machine.repo("empty").path, ["boundaries"]);
    assert.match(empty.stderr, /no commit[^]*\nNext: /);
    const repo = machine.repo("shop", LIBRARY);
    repo.configure({ checks: "none", boundaries: { folders: "src" } });
    const broken = await machine.cli(repo.path, ["boundaries"]);
    assert.deepEqual([empty.code, broken.code], [1, 2]);
    assert.match(broken.stderr, /config\.yaml.*folders/s);
  });
});

describe("a builder in the sandbox", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  it("checks its own work by the project's rules and its task's permissions", async () => {
    const shop = await open({
      folder: "my café",
      files: { ...LIBRARY, "old/a.txt": "a\n" },
      config: { boundaries: { folders: ["src"] } },
    });
    const bash = (command) => ({ tool: "Bash", input: { command } });
    const model = await startScriptedModel([
      bash(`echo b > old/b.txt; echo 'import "left-pad"; import "ms";' > src/a.js`),
      bash('sh -c "$MILLWRIGHT_BOUNDARIES"'),
      bash("rm old/b.txt src/a.js; echo b > src/b.txt"),
      bash('sh -c "$MILLWRIGHT_BOUNDARIES"'),
      { tool: "StructuredOutput", input: { status: "done", summary: "Adds b." } },
      { tool: "StructuredOutput", input: { verdict: "APPROVED", findings: [] } },
    ]);
    try {
      shop.machine.env.CHANNEL_KEY = "made-up-channel-key";
      const mine = {
        runner: "claude",
        path: claudeBinary,
        baseUrl: model.url,
        keyEnv: "CHANNEL_KEY",
      };
      shop.machine.settings({ channels: { mine } });
      const id = shop.add("Add b", undefined, { allow: ["dependency:ms"] });
      await shop.settle();

      const [first, second] = [model.requests[2].raw, model.requests[4].raw];
      assert.match(first, /red +package:old.*red +dependency:left-pad.*allowed +dependency:ms/);
      assert.match(first, /2 crossings in 2 changed files/);
      assert.match(second, /Nothing to decide in 1 changed file\./);
      assert.equal(shop.task(id).state, "done");
    } finally {
      await model.close();
    }
  });
});
