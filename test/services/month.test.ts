import assert from "node:assert/strict";
import { DAY_MS } from "../../src/core/time";
import { openIdeas } from "../../src/engine/api/views/backlog";
import { proposal, reflects, weighs, withProposals } from "../support/learning";
import { approve, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

describe("self-filed work", function () {
  this.timeout(300_000);
  const open = shops();

  /** Each agent costs what it wants to, or all that it was allowed. */
  async function playMonth(outcome: string, wantedUsd: Record<string, number>) {
    const titles = Array.from({ length: 70 }, (_, at) => `Change ${at}`);
    const shop = await withProposals(
      open,
      titles,
      { validationsPerDay: 2 },
      { retrospectives: "always", checks: "none" },
    );
    const days = [];
    const scripts = {
      validator: weighs(outcome),
      builder: (turn) => writes({ [`${turn.task}.txt`]: "x\n" })(turn),
      reviewer: approve,
      retrospector: ({ task }) => reflects({ proposals: [proposal(`Follow up ${task}`)] }),
    };
    for (const [role, script] of Object.entries(scripts)) {
      shop.agents.cast[role] = async (turn) => {
        const running = shop.context.store.sessions.open();
        assert.equal(running.length, 1);
        const costUsd = Math.min(wantedUsd[role], running[0].reservedUsd);
        days.at(-1).usd += costUsd;
        if (role === "validator") days.at(-1).validations++;
        return { result: { ...(await script(turn)).result, costUsd } };
      };
    }
    for (let day = 0; day < 31; day++) {
      days.push({ usd: 0, validations: 0 });
      await shop.settle();
      await shop.stop();
      shop.clockOffsetMs += DAY_MS;
    }
    return { shop, days };
  }

  it("passes no cap in a month in which every validation rejects", async () => {
    const { shop, days } = await playMonth("reject", { validator: 0.1 });
    assert.deepEqual(new Set(days.map(({ validations }) => validations)), new Set([2]));
    assert.equal(openIdeas(shop.context.store, shop.projectId).length, 70 - 62);
  });

  it("passes no cap in a month in which every validation approves, and every task breeds", async () => {
    const costs = { validator: 0.7, builder: 1.5, reviewer: 0.9, retrospector: 0.6 };
    const { shop, days } = await playMonth("approve", costs);
    for (const { usd, validations } of days) {
      assert.equal(usd.toFixed(2), "2.00");
      assert.ok(validations <= 2);
    }
    const landed = shop.repo.subjects().slice(0, -1);
    assert.ok(
      landed.length >= 10 && landed.every((title) => title.startsWith("Change")),
      landed.join(),
    );
  });
});
