import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { queueOf } from "../../src/engine/api/views/queue";
import { held, inTurn, writes } from "../support/scripted-agents";
import { BROKEN, type Shop, shops } from "../support/shop";

const MINUTE_MS = 60_000;

const debts = (shop: Shop) =>
  shop.context.store.backlog.open(shop.projectId, "debt").map(({ text }) => text);

const groupOf = (shop: Shop, id: number) =>
  queueOf(shop.context, shop.projectId).items.find((item) => item.id === id).group;

async function later(shop: Shop, minutes: number) {
  shop.clockOffsetMs += minutes * MINUTE_MS;
  await shop.settle();
}

/** A command that says `words` and fails for as long as the returned switch is off. */
function service(shop: Shop, words: string) {
  const flag = join(shop.machine.root, "down");
  return {
    command: `test ! -e '${flag}' || { echo '${words}'; exit 1; }`,
    stop: () => writeFileSync(flag, ""),
    start: () => rmSync(flag),
  };
}

/** Where `when` holds, each run takes the next letter of `results`: F fails. Returns the letters left. */
function flakyCheck(
  shop: Shop,
  when: string,
  results: string,
  { words = "timed out", config = {} } = {},
) {
  const file = join(shop.machine.root, "results");
  writeFileSync(file, results);
  const take = `left=$(cat '${file}'); printf %s "\${left#?}" > '${file}'`;
  const test = `${when} || exit 0; ${take}; case $left in F*) echo '${words}'; exit 1;; esac`;
  shop.configure({ checks: { test }, ...config });
  return () => readFileSync(file, "utf8");
}

describe("a fault that is not the change's", () => {
  const open = shops();

  it("costs no round when a service goes down after trunk has passed, and ends when it is back", async () => {
    const shop = await open();
    const database = service(shop, "column does not exist");
    shop.configure({ checks: { test: database.command } });
    shop.add("One");
    await shop.settle();
    database.stop();
    const id = shop.add("Two");
    await shop.settle();
    assert.match(shop.task(id).reason, /already red/);
    assert.ok(Date.parse(shop.task(id).resumesAt) > shop.context.now());

    await later(shop, 1);
    assert.equal(groupOf(shop, id), "needsYou");
    database.start();
    await later(shop, 1);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length, debts(shop)], ["done", 1, []]);
  });

  it("blames a change only after it fails twice and trunk passes afresh in between", async () => {
    const shop = await open();
    const trunk = shop.repo.git("rev-parse", "main^{tree}");
    shop.add("A", inTurn(writes({ "a.txt": BROKEN }), writes({ "a.txt": "two\n" })));
    await shop.settle();
    const onTrunk = shop.checkRuns().map(({ tree }) => tree === trunk);
    assert.deepEqual(onTrunk, [true, false, true, false, false]);
  });

  it("lands past a flaky check after two passes in a row, as not verified and with a debt", async () => {
    const shop = await open();
    const left = flakyCheck(shop, "test -e b.txt", "FPFPPF");
    const id = shop.add("B", writes({ "b.txt": "b", "test/b.test.js": "" }));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds, left()], ["done", 1, "F"]);
    assert.match(shop.task(id).notVerified.join(), /"test" is flaky/);
    assert.deepEqual(debts(shop), ['The check "test" is flaky.']);
  });

  it("waits, at no cost, while a flaky check will not pass twice in a row", async () => {
    const shop = await open();
    flakyCheck(shop, "test -e b.txt", "FPFPFPP");
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();
    assert.match(shop.task(id).reason, /flaky, and did not pass twice in a row/);
    await later(shop, 1);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("sends a flaky test back to the builder that wrote it, until it is changed", async () => {
    const shop = await open();
    flakyCheck(shop, "grep -qs random test/b.test.js", "F", { words: "FAIL test/b.test.js" });
    const flaky = writes({ "test/b.test.js": "random()" });
    const id = shop.add("B", inTurn(flaky, flaky, writes({ "test/b.test.js": "fixed()" })));
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /a test of this change \(test\/b\.test\.js\)/);
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds, debts(shop)], ["done", 3, []]);
  });

  it("does not call trunk red for one flaky failure", async () => {
    const shop = await open();
    flakyCheck(shop, "true", "F");
    const id = shop.add("B");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, debts(shop)], ["done", ['The check "test" is flaky.']]);
  });

  it("costs no round when a check is flaky in the merge queue", async () => {
    const shop = await open();
    const config = { land: { approval: "ask" } };
    const left = flakyCheck(shop, "test -e b.txt -a -e c.txt", "FPPF", { config });
    const ids = ["b", "c"].map((name) => shop.add(name, writes({ [`${name}.txt`]: name })));
    await shop.settle();
    for (const { id } of shop.ballots()) shop.do("vote", { ballot: id, option: "approve" });
    await shop.settle();
    assert.deepEqual(
      ids.map((id) => shop.turns(id).length),
      [1, 1],
    );
    assert.deepEqual([...shop.states(...ids), left()], ["done", "done", "F"]);
    assert.match(shop.task(ids[1]).notVerified.join(), /"test" is flaky/);
    assert.deepEqual(debts(shop), ['The check "test" is flaky.']);
  });

  it("backs off while set-up has no network, asks for nobody at first, and then goes on", async () => {
    const shop = await open();
    const registry = service(shop, "npm error code ECONNRESET");
    shop.configure({ setup: registry.command });
    registry.stop();
    const id = shop.add("B");
    await shop.settle();
    const waits = [];
    for (let tries = 0; tries < 6; tries++) {
      const waitMs =
        Date.parse(shop.task(id).resumesAt) - shop.context.store.tasks.get(id).changedAtMs;
      waits.push(`${Math.round(waitMs / 1000)} ${groupOf(shop, id)}`);
      if (tries === 5) registry.start();
      await later(shop, 15);
    }
    assert.equal(waits.join(), "20 queued,40 queued,80 queued,160 queued,320 queued,640 needsYou");
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("costs no round when the network drops while a change's own packages are installed", async () => {
    const shop = await open();
    const registry = service(shop, "getaddrinfo EAI_AGAIN registry.example.com");
    shop.configure({ setup: `${registry.command}; cat packages.list || true` });
    const build = held(writes({ "packages.list": "one" }));
    const id = shop.add("B", build);
    await shop.start();
    await build.reached;
    registry.stop();
    build.release();
    await shop.settle();
    assert.match(shop.task(id).reason, /set-up command lost its connection/);
    registry.start();
    await later(shop, 1);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
  });

  it("sends back a change whose set-up asks for a host that only it names", async () => {
    const shop = await open();
    const fetch = `! grep -s exmaple packages.list | sed 's/^/getaddrinfo ENOTFOUND /' | grep .`;
    shop.configure({ setup: fetch });
    const [typo, fine] = ["cdn.exmaple.com", "cdn.example.com"].map((host) =>
      writes({ "packages.list": host }),
    );
    const id = shop.add("B", inTurn(typo, fine));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
  });

  it("does not take an outage for a flaky test of the change, once the service is back", async () => {
    const shop = await open();
    const database = service(shop, "FAIL test/b.test.js");
    shop.configure({ checks: { test: database.command } });
    const build = held(writes({ "test/b.test.js": "query()" }));
    const id = shop.add("B", build);
    await shop.start();
    await build.reached;
    database.stop();
    build.release();
    await shop.settle();
    shop.repo.commit("Elsewhere", { "c.txt": "c" });
    await shop.settle();
    database.start();
    await later(shop, 5);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length, debts(shop)], ["done", 1, []]);
  });

  it("costs no round when a criterion's command is flaky", async () => {
    const shop = await open();
    const mark = join(shop.machine.root, "ran");
    const criteria = [`run: test -e '${mark}' || { touch '${mark}'; exit 1; }`];
    const id = shop.add("B", undefined, { criteria });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
    assert.match(shop.task(id).notVerified.join(), /"criterion 1" is flaky/);
  });

  it("costs no round when a criterion's command cannot reach a service, on trunk either", async () => {
    const shop = await open();
    const database = service(shop, "connect ECONNREFUSED 127.0.0.1:5432");
    database.stop();
    const id = shop.add("B", undefined, { criteria: [`run: ${database.command}`] });
    await shop.settle();
    assert.match(shop.task(id).reason, /lost its connection/);
    database.start();
    await later(shop, 1);
    assert.deepEqual([shop.task(id).state, shop.turns(id).length, debts(shop)], ["done", 1, []]);
  });

  it("writes the work branch once a lock on it has gone", async () => {
    const shop = await open();
    const lock = ".git/refs/heads/millwright/work.lock";
    shop.repo.write({ [lock]: "" });
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /millwright\/work cannot be written/);
    shop.repo.write({ [lock]: null });
    await later(shop, 1);
    assert.equal(shop.task(id).state, "done");
  });

  it("does not fail a task whose agent keeps losing its connection", async () => {
    const shop = await open();
    const network = service(shop, "Error: socket hang up");
    const command = ["sh", "-c", `${network.command}; exec "$@"`, "sh", ...shop.agents.command];
    shop.settings({ channels: { puppet: { runner: "command", command } } });
    network.stop();
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();
    for (let tries = 0; tries < 3; tries++) await later(shop, 5);
    assert.equal(shop.task(id).state, "waiting");
    network.start();
    await later(shop, 5);
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 1]);
  });
});
