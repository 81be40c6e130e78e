import assert from "node:assert/strict";
import { DAY_MS } from "../../src/core/time";
import { gives, inTurn, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const HOUR_MS = 3_600_000;
/** One task costs 30 cents. */
const settings = { budget: { dailyUsd: 0.3 } };

/** Noon, so that no test meets a midnight. */
async function setDay(shop: Shop, days: number, hours = 0) {
  await shop.stop();
  const noonMs = new Date().setHours(12, 0, 0, 0);
  shop.clockOffsetMs = noonMs - Date.now() + days * DAY_MS + hours * HOUR_MS;
  await shop.settle();
}

describe("a clock that was wrong", () => {
  const open = shops();

  it("counts what a fast clock dated in the future against today, and no later day", async () => {
    const shop = await open({ settings });
    await setDay(shop, 365);
    shop.add("While it is fast");
    await shop.settle();
    await setDay(shop, 0);
    const id = shop.add("Once it is right");
    await shop.settle();
    assert.match(shop.task(id).reason, /Today's budget/);
    await setDay(shop, 1);
    assert.equal(shop.task(id).state, "done");
  });

  it("gives history its dates back after a slow clock, and the cap still binds", async () => {
    const shop = await open({ settings });
    await setDay(shop, 1);
    const first = shop.add("Before");
    await shop.settle();
    const { history } = shop.task(first);
    await setDay(shop, -365);
    assert.notDeepEqual(shop.task(first).history, history);
    await setDay(shop, 1, 1);
    const second = shop.add("After");
    await shop.settle();
    assert.deepEqual(shop.task(first).history, history);
    assert.match(shop.task(second).reason, /Today's budget/);
  });

  it("lets a hold and a veto window run only as long as they had left", async () => {
    const shop = await open();
    await setDay(shop, 365);
    const decisions = [{ question: "Which colour?", choice: "Red." }];
    shop.add(
      "Decides",
      writes({ "b.txt": "b" }, gives({ status: "done", summary: "B.", decisions })),
    );
    await shop.settle();
    const rateLimitedUntil = new Date(shop.context.now() + 2 * HOUR_MS).toISOString();
    const limited = () => ({ result: { rateLimitedUntil } });
    const id = shop.add("Limited", inTurn(limited, writes({ "c.txt": "c" })));
    await shop.settle();
    const { forgeWatches, ballots } = shop.context.store;
    const leftMs = () => ballots.get(1).closesAtMs - shop.context.now();
    const windowMs = leftMs();
    await shop.stop();
    forgeWatches.update(shop.projectId, { lookAtMs: shop.context.now() + 60_000 });

    await setDay(shop, 0);
    assert.match(shop.task(id).reason, /rate limit/);
    assert.ok(Math.abs(leftMs() - windowMs) < HOUR_MS);
    assert.ok(forgeWatches.find(shop.projectId).lookAtMs < shop.context.now() + HOUR_MS);
    await setDay(shop, 0, 3);
    assert.equal(shop.task(id).state, "done");
  });
});
