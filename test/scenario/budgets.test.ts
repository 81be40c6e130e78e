import assert from "node:assert/strict";
import { quotaOf } from "../../src/engine/api/views/quota";
import {
  approve,
  done,
  held,
  inTurn,
  revise,
  type Script,
  writes,
} from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const HOUR_MS = 3_600_000;

const costing =
  (costUsd: number | undefined): Script =>
  (turn) =>
    writes(
      { [`task-${turn.task}.txt`]: `${turn.round}` },
      { result: { ...done().result, costUsd } },
    )(turn);
const free = { review: () => ({ result: { ...approve().result, costUsd: 0 } }) };

/** Three tiers on one channel, and a cheap channel beside it. */
function tiers(shop: Shop, { main = {}, ...settings } = {}) {
  const channel = { runner: "command", command: shop.agents.command };
  const model = (id, name = "main") => [id, { channel: name, id }];
  shop.settings({
    channels: { main: { ...channel, ...main }, spare: channel },
    models: Object.fromEntries([
      model("cheap"),
      model("middle"),
      model("strong"),
      model("relief", "spare"),
      model("reader", "spare"),
    ]),
    routing: {
      small: ["cheap"],
      medium: ["middle", "relief"],
      large: ["strong"],
      review: ["reader"],
    },
    ...settings,
  });
}
const buildersOf = (shop: Shop, id: number) =>
  shop.turns(id).map(({ env }) => env.MILLWRIGHT_MODEL);

describe("budgets", () => {
  const open = shops();

  it("sets money aside first, so that parallel sessions cannot overshoot the day together", async () => {
    const shop = await open({
      settings: { concurrency: 4, budget: { dailyUsd: 2, sessionUsd: 1 } },
    });
    const builders = [1, 2, 3, 4].map(() => held(costing(1)));
    const ids = builders.map((build, n) => shop.add(`Task ${n}`, build, free));
    await shop.start();
    await shop.until(
      () =>
        shop.states(...ids).filter((state) => state === "waiting").length === 2 &&
        shop.agents.turns.length === 2,
    );
    assert.deepEqual(
      shop.agents.turns.map(({ env }) => env.MILLWRIGHT_BUDGET_USD),
      ["1", "1"],
    );
    assert.equal(quotaOf(shop.context).budget.reservedUsd, 2);

    for (const build of builders) build.release();
    await shop.settle();
    assert.equal(quotaOf(shop.context).today.usd, 2);
    for (const id of ids) assert.equal(shop.task(id).reason, "Today's budget of $2.00 is spent.");
    assert.equal(new Date(shop.task(1).resumesAt).getHours(), 0);

    shop.clockOffsetMs = 25 * HOUR_MS;
    await shop.settle();
    assert.equal(quotaOf(shop.context).today.usd, 2, "the next day has a budget of its own");
  });

  it("holds a task at its budget until the operator gives it more", async () => {
    const shop = await open({ settings: { budget: { taskUsd: 1 } } });
    const id = shop.add("Dear", costing(0.6), { review: inTurn(() => revise("Again."), approve) });
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).reason, shop.task(id).costUsd],
      ["This task's budget of $1.00 is spent.", 1.25],
    );

    assert.equal((await shop.cli("budget", "1", "2")).code, 0);
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("holds a stream at its budget while other work goes on", async () => {
    const shop = await open({ settings: { concurrency: 1, budget: { streamUsd: 1 } } });
    const inStream = { ...free, stream: "checkout" };
    const ids = [
      shop.add("One", costing(0.7), inStream),
      shop.add("Two", costing(0.7), inStream),
      shop.add("Apart", costing(0.7), free),
    ];
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["done", "waiting", "done"]);
    assert.match(shop.task(2).reason, /stream's budget of \$1\.00 is spent/);
  });

  it("spends no more after an unknown cost under strict, until the operator accepts it", async () => {
    const shop = await open({ settings: { concurrency: 1, budget: { strict: true } } });
    const ids = [shop.add("Unknown", costing(undefined)), shop.add("Next")];
    await shop.settle();
    assert.equal(shop.agents.turns.length, 1);
    for (const id of ids)
      assert.match(shop.task(id).reason, /cost is unknown, and the budget is strict/);

    shop.do("retry", { id: 1 });
    await shop.settle();
    assert.deepEqual([shop.states(...ids), shop.task(1).costUsd], [["done", "done"], null]);
  });

  it("binds a subscription by dollars only when told to, and a free channel never", async () => {
    const shop = await open();
    const outcomes = [];
    for (const [billing, subscriptions] of [
      ["subscription", false],
      ["free", true],
      ["subscription", true],
    ]) {
      const channels = { puppet: { runner: "command", command: shop.agents.command, billing } };
      shop.settings({ channels, budget: { dailyUsd: 0, subscriptions } });
      const id = shop.add(`Task ${outcomes.length}`);
      await shop.settle();
      outcomes.push([
        shop.task(id).state,
        shop.task(id).cost.usd,
        shop.task(id).cost.equivalentUsd,
      ]);
    }
    assert.deepEqual(outcomes, [
      ["done", 0.3, 0.3],
      ["done", 0, 0],
      ["waiting", 0, 0],
    ]);
  });
});

describe("routing", () => {
  const open = shops();

  it("relieves medium work under pressure, and makes large work wait for its own model", async () => {
    const shop = await open();
    tiers(shop, { concurrency: 1, main: { limits: [{ sessions: 4, per: "5h" }], reserve: 0 } });
    const medium = [1, 2, 3, 4].map((n) => shop.add(`Task ${n}`));
    const large = [5, 6].map((n) => shop.add(`Task ${n}`, undefined, { size: "large" }));
    await shop.settle();
    assert.deepEqual(
      [...medium, ...large].map((id) => buildersOf(shop, id).join()),
      ["middle", "middle", "middle", "relief", "strong", ""],
    );
    assert.match(
      shop.task(4).sessions[0].routing,
      /middle was passed over\. Its channel is under quota pressure/,
    );
    assert.match(shop.task(6).reason, /"main" has used 100% of its 5h sessions limit/);

    shop.clockOffsetMs = 5 * HOUR_MS;
    await shop.settle();
    assert.deepEqual(buildersOf(shop, 6), ["strong"]);
  });

  it("keeps enough of a window to review what is already built", async () => {
    const shop = await open();
    const channels = {
      puppet: { runner: "command", command: shop.agents.command, limits: [{ usd: 10, per: "7d" }] },
    };
    shop.settings({ channels, concurrency: 1 });
    const ids = [shop.add("Built", costing(8.5)), shop.add("Not begun")];
    await shop.settle();
    assert.deepEqual(shop.states(...ids), ["done", "waiting"]);
  });

  it("moves a task up a tier after two failed rounds, and says why", async () => {
    const shop = await open();
    tiers(shop);
    const id = shop.add("Fix a typo", costing(0), {
      review: (turn) => (turn.round < 3 ? revise("No.") : approve()),
    });
    await shop.settle();
    assert.deepEqual(buildersOf(shop, id), ["cheap", "cheap", "middle"]);
    assert.equal(shop.task(id).sizeReason, "It failed 2 rounds, so it moved up from small.");
  });

  it("gives work that turns out to touch a risky path to the strongest model, unless the operator sized it", async () => {
    const shop = await open({
      files: { "billing/rates.txt": "x" },
      config: { riskyPaths: ["billing/"] },
    });
    tiers(shop);
    const strays = shop.add("Round totals", writes({ "billing/tax.txt": "x" }));
    const named = shop.add("Tidy `billing/rates.txt`");
    const chosen = shop.add("Chosen", writes({ "billing/notes.txt": "x" }), { size: "small" });
    await shop.settle();
    assert.deepEqual(
      [strays, named, chosen].map((id) => buildersOf(shop, id)),
      [["middle", "strong"], ["strong"], ["cheap"]],
    );
    assert.equal(shop.turns(strays, "reviewer").length, 1);
  });

  it("backs off from a channel that keeps naming a reset in the past", async () => {
    const shop = await open();
    const id = shop.add("Limited", () => ({
      result: { rateLimitedUntil: "2001-01-01T00:00:00Z", costUsd: 0 },
    }));
    await shop.start();
    await shop.until(() => Date.parse(shop.task(id).resumesAt) > Date.now() + 10_000);
    assert.equal(shop.turns(id).length, 2);
  });

  it("shows a reading as missing, then stale, then reset", async () => {
    const shop = await open();
    assert.match(
      (await shop.cli("quota")).stdout,
      /puppet {2}billed to its program's own account\n {2}No usage reading/,
    );
    await shop.settle();
    const reading = { window: "five_hour", used: 0.4, atMs: Date.now() - HOUR_MS };
    shop.context.store.channels.update("puppet", {
      readings: [{ ...reading, resetsAtMs: Date.now() + HOUR_MS }],
    });
    assert.match(
      (await shop.cli("quota")).stdout,
      /5-hour: 40% used, resets in 1h \(stale: read 1h ago\)/,
    );
    shop.context.store.channels.update("puppet", {
      readings: [{ ...reading, resetsAtMs: Date.now() - 1 }],
    });
    const [window] = JSON.parse((await shop.cli("quota", "--json")).stdout).channels[0].windows;
    assert.deepEqual([window.used, window.stale], [null, true]);
  });

  it("waits for a slot on a slowing channel rather than spill to the next one", async () => {
    const shop = await open();
    tiers(shop, {
      routing: { medium: ["middle"], large: ["strong", "relief"], review: ["reader"] },
    });
    await shop.settle();
    const reading = {
      window: "five_hour",
      used: 0.75,
      atMs: Date.now(),
      resetsAtMs: Date.now() + HOUR_MS,
    };
    shop.context.store.channels.update("main", { readings: [reading] });
    const ids = [1, 2, 3].map((n) => shop.add(`Task ${n}`, undefined, { size: "large" }));
    await shop.settle();
    assert.deepEqual(
      ids.flatMap((id) => buildersOf(shop, id)),
      ["strong", "strong", "strong"],
    );
  });

  it("bounds a hold, probes it on a retry, and forgets it when the channel's settings change", async () => {
    const shop = await open();
    const limited = () => ({ result: { rateLimitedUntil: "2099-01-01T00:00:00Z", costUsd: 0 } });
    const id = shop.add("Limited", inTurn(limited, limited, costing(0)));
    await shop.settle();
    assert.ok(Date.parse(shop.task(id).resumesAt) < Date.now() + 9 * 24 * HOUR_MS);
    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.turns(id).length, 2);

    shop.settings({
      channels: {
        puppet: { runner: "command", command: shop.agents.command, env: { ACCOUNT: "other" } },
      },
    });
    await shop.start();
    await shop.until(() => shop.task(id).state === "done");
  });

  it("still gives risky work a large round when its size is raised in mid-session", async () => {
    const shop = await open({ config: { riskyPaths: ["billing"] } });
    tiers(shop);
    const id = shop.add("Round totals", (turn) => {
      shop.do("resize", { id: turn.task, size: "large" });
      return writes({ "billing/tax.txt": "x" })(turn);
    });
    await shop.settle();
    assert.deepEqual(buildersOf(shop, id), ["middle", "strong"]);
  });
});
