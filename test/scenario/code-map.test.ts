import assert from "node:assert/strict";
import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MapCache, mapFile } from "../../src/engine/map/cache";
import { inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const files = {
  "src/cart.ts": `import { taxOn } from "./tax.js";
export class Cart {
  // taxOn is named in this comment.
  total(net: number) {
    const gross = net + taxOn(net);
    return gross;
  }
}
`,
  "src/tax.ts": "const RATE = 0.2;\nexport const taxOn = (net: number) => net * RATE;\n",
  "lib/reply.js": "function Reply() {}\nReply.prototype.send = function () {};\n",
  "shop/__init__.py": "",
  "shop/stock.py": "class Shelf:\n    def restock(self):\n        count = 1\n",
  "shop/orders.py": "from .stock import Shelf\n\nShelf().restock()\n",
  "go.mod": "module example.com/shop\n",
  "till/till.go": "package till\n\ntype Till struct{}\n\nfunc (t *Till) Ring() {}\n",
  "main.go":
    'package main\n\nimport "example.com/shop/till"\n\nfunc main() { new(till.Till).Ring() }\n',
  "Cargo.toml": '[package]\nname = "shop"\n',
  "src/lib.rs": "mod door;\nuse crate::door::Door;\n\nfn run(door: Door) { door.unlock() }\n",
  "src/door.rs": "pub struct Door;\nimpl Door {\n    pub fn unlock(&self) {}\n}\n",
  "vendor/tax.js": "export function taxOn() {}\n",
};

async function map(shop: Shop, ...args: string[]) {
  const { code, stdout, stderr } = await shop.cli("map", ...args, "--json");
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const spots = ({ places }) =>
  places.map(({ path, line, name }) => [`${path}:${line}`, name].filter(Boolean).join(" "));
const fileOf = ({ context, projectId }: Shop) =>
  mapFile(context.home, context.store.projects.get(projectId).gitDir);
const history = (shop: Shop, id: number) =>
  shop.context.store.events
    .ofTask(id)
    .map(({ text }) => text)
    .join("\n");

describe("the code map", function () {
  this.timeout(120_000);
  const open = shops();

  for (const [name, defined, used, importer] of [
    ["taxOn", "src/tax.ts:2 taxOn", ["src/cart.ts:1", "src/cart.ts:5"], "src/cart.ts"],
    ["restock", "shop/stock.py:2 Shelf.restock", ["shop/orders.py:3"], "shop/orders.py"],
    ["Till.Ring", "till/till.go:5 Till.Ring", ["main.go:5"], "main.go"],
    ["Door::unlock", "src/door.rs:3 Door.unlock", ["src/lib.rs:4"], "src/lib.rs"],
  ] as const) {
    it(`knows where ${name} is defined and used, and who imports its file`, async () => {
      const shop = await open({ files });
      assert.deepEqual(spots(await map(shop, "where", name)), [defined]);
      assert.deepEqual(spots(await map(shop, "uses", name)), used);
      const path = defined.split(":")[0];
      assert.deepEqual((await map(shop, "outline", path)).importedBy, [importer]);
    });
  }

  it("follows a Python import of a module from its own package", async () => {
    const python = {
      "shop/__init__.py": "",
      "shop/tax.py": "",
      "shop/orders/__init__.py": "",
      "shop/orders/tax.py": "",
      "shop/orders/cart.py": "from . import tax\n",
      "shop/orders/till.py": "from .. import tax\n",
      "shop/orders/bill.py": "from . import VERSION\n",
    };
    const shop = await open({ files: python });
    const importersOf = async (path: string) => (await map(shop, "outline", path)).importedBy;
    assert.deepEqual(await importersOf("shop/orders/tax.py"), ["shop/orders/cart.py"]);
    assert.deepEqual(await importersOf("shop/tax.py"), ["shop/orders/till.py"]);
    assert.deepEqual(await importersOf("shop/orders/__init__.py"), ["shop/orders/bill.py"]);
  });

  it("tells a Go module's major version from a folder with such a name", async () => {
    const go = {
      "go.mod": "module example.com/shop/v2\n",
      "main.go": 'package main\n\nimport "example.com/shop/v2/till"\n',
      "till/till.go": "package till\n",
      "api/go.mod": "module example.com/api\n",
      "api/main.go": 'package main\n\nimport "example.com/api/v2"\n',
      "api/v2/routes.go": "package v2\n",
    };
    const shop = await open({ files: go });
    assert.deepEqual((await map(shop, "outline", "till/till.go")).importedBy, ["main.go"]);
    assert.deepEqual((await map(shop, "outline", "api/v2/routes.go")).importedBy, ["api/main.go"]);
  });

  it("outlines a file without its local variables, and refuses one that it lacks", async () => {
    const shop = await open({ files });
    const { stdout } = await shop.cli("map", "outline", "./src/cart.ts");
    assert.equal(stdout, "2: export class Cart {\n4: total(net: number) {\nImports: src/tax.ts\n");
    assert.deepEqual(spots(await map(shop, "where", "send")), ["lib/reply.js:2 send"]);
    const { code, stderr } = await shop.cli("map", "outline", "../secret.ts");
    assert.equal(code, 1);
    assert.match(stderr, /has no file \.\.\/secret\.ts\.\nNext: /);
  });

  it("bounds an answer, and counts the rest", async () => {
    const shop = await open({ files: { "a.js": `busy("${"x".repeat(999)}");\n`.repeat(100) } });
    const { places, more } = await map(shop, "uses", "busy");
    assert.deepEqual([places.length, more, places[0].text.length], [40, 60, 160]);
    assert.deepEqual(await map(shop, "uses", '" OR *'), { places: [], more: 0 });
  });

  it("leaves a word that thousands of files hold out of a slice", async () => {
    const copies = Array.from({ length: 2001 }, (_, at) => [`${at}.js`, "everywhere();\n"]);
    const shop = await open({ files: { ...Object.fromEntries(copies), "a.js": "seldom();\n" } });
    const slice = await map(shop, "slice", "everywhere seldom");
    assert.deepEqual(slice, [{ path: "a.js", definitions: [] }]);
  });

  it("parses only new blobs as trunk moves, and forgets what is gone", async () => {
    const shop = await open({ files });
    assert.equal((await map(shop)).parsed, 10);
    symlinkSync("src/cart.ts", join(shop.repo.path, "link.ts"));
    shop.repo.git("add", "link.ts");
    shop.repo.commit("Move and edit", {
      "src/tax.ts": null,
      "src/levy.ts": files["src/tax.ts"],
      "lib/reply.js": "function answer() {}\n",
    });
    const { files: count, changed, parsed } = await map(shop);
    assert.deepEqual({ count, changed, parsed }, { count: 10, changed: 4, parsed: 1 });
    assert.deepEqual(spots(await map(shop, "where", "taxOn")), ["src/levy.ts:2 taxOn"]);
    assert.deepEqual(await map(shop, "slice", "prototype"), []);
  });

  it("takes up a map that was left half built, and replaces a torn one", async () => {
    const shop = await open({ files });
    await map(shop);
    const lost = [{ path: "src/tax.ts", key: null }];
    await MapCache.with(fileOf(shop), 0, (cache) => cache.apply([], lost, null));
    const { changed, parsed } = await map(shop);
    assert.deepEqual({ changed, parsed }, { changed: 1, parsed: 0 });
    for (const ending of ["-wal", "-shm"]) rmSync(fileOf(shop) + ending, { force: true });
    writeFileSync(fileOf(shop), "torn ".repeat(999));
    assert.equal((await map(shop)).parsed, 10);
  });

  it("gives a builder its slice after the task, and follows what lands", async () => {
    const shop = await open({ files });
    await map(shop);
    const refund = { "src/refund.ts": "export function refundOrder() {}\n" };
    const id = shop.add("Round the tax rate", writes(refund));
    await shop.settle();
    const [{ prompt }] = shop.turns(id);
    assert.match(
      prompt,
      /# Task 1: Round[^]*## From the code map[^]*```\nsrc\/tax\.ts \(RATE:1, taxOn:2\)/,
    );
    assert.doesNotMatch(prompt, /door\.rs|vendor|Concept sweep/);

    const trunk = shop.repo.git("rev-parse", "main^{tree}");
    const cache = new MapCache(fileOf(shop), 5000);
    await shop.until(() => cache.tree === trunk).finally(() => cache.close());
    assert.equal((await map(shop)).parsed, 0);
    assert.deepEqual(spots(await map(shop, "where", "refundOrder")), [
      "src/refund.ts:1 refundOrder",
    ]);
  });

  it("lands a task although the map cannot be built, and says so in its history", async () => {
    const shop = await open({ files });
    writeFileSync(join(shop.context.home.state, "maps"), "in the way");
    const id = shop.add("Round the tax rate", writes({ "b.txt": "b\n" }));
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.equal(history(shop, id).match(/Going on with no code map\. .*maps/g)?.length, 1);
    assert.doesNotMatch(shop.turns(id)[0].prompt, /code map/);
  });

  it("starts no parser, and says nothing, in a project with no code", async () => {
    const shop = await open();
    const id = shop.add("Add a note", writes({ "b.txt": "b\n" }));
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.doesNotMatch(history(shop, id) + shop.turns(id)[0].prompt, /code map/);
    const locks = readdirSync(join(shop.context.home.state, "maps")).filter((name) =>
      name.endsWith(".lock"),
    );
    assert.deepEqual(locks, []);
  });
});

describe("the concept sweep of a task", function () {
  this.timeout(120_000);
  const open = shops();
  const title = "Rename retryLimit to attemptLimit";
  const trunk = {
    "a.js": "const retryLimit = 1;\n",
    "b.yaml": "retry-limit: 1\n",
    "c.sh": "RETRY_LIMIT=1\n",
  };
  const renamed = { "a.js": "const attemptLimit = 1;\n" };
  const leaves = (path: string) => {
    const unchanged = [{ path, line: 1, reason: "It is released." }];
    return { result: { output: { status: "done", summary: "Renamed.", unchanged } } };
  };

  it("sends a builder back for a place that it missed, and keeps its earlier reasons", async () => {
    const shop = await open({ files: trunk });
    const id = shop.add(
      title,
      inTurn(writes(renamed, leaves("b.yaml")), writes({}, leaves("c.sh"))),
    );
    await shop.settle();
    const [first, second] = shop.turns(id).map(({ prompt }) => prompt);
    assert.match(first, /## Concept sweep[^]*a\.js:1: const.*\nb\.yaml:1: retry.*\nc\.sh:1: RETRY/);
    assert.match(
      second,
      /from the gate "concept-sweep"[^]*"unchanged"\.\n\nc\.sh:1: RETRY_LIMIT=1\n`/,
    );
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
    assert.match(shop.turns(id, "reviewer")[0].prompt, /b\.yaml[^]*It is released/);
  });

  it("lands the work of a builder that writes no result, with the rest not verified", async () => {
    const shop = await open({ files: trunk });
    const id = shop.add(title, writes(renamed, {}));
    await shop.settle();
    const { state, notVerified } = shop.task(id);
    assert.equal(state, "done");
    assert.match(
      notVerified.join("\n"),
      /no reason for 2 places of retryLimit: b\.yaml:1, c\.sh:1/,
    );
  });
});
