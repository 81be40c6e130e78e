import assert from "node:assert/strict";
import { proposes } from "../support/planning";
import { gives, held, type Script, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const MODELS = ["a1", "b1", "c1"];
const modelOf = ({ env }) => env.MILLWRIGHT_MODEL;
const proposal: Script = (turn) => proposes(`The way of ${modelOf(turn)}.`);

describe("the models of one phase", () => {
  const open = shops();

  /** Each proposer waits until the test lets it go. */
  async function openPanel(settings: object = {}) {
    const models = Object.fromEntries(
      MODELS.map((name) => [name, { channel: "puppet", id: name, lineage: name[0] }]),
    );
    const shop = await open({ settings: { models, budget: { sessionUsd: 1 }, ...settings } });
    const proposers = Object.fromEntries(MODELS.map((name) => [name, held(proposal)]));
    shop.agents.cast.convener = () => gives({ summary: "Pages take four seconds." });
    shop.agents.cast.proposer = (turn) => proposers[modelOf(turn)](turn);
    shop.agents.cast.picker = () =>
      gives({ summary: "Cache.", scores: [], pick: 2, allAgree: false, outcome: "decided" });
    const id = shop.add("The shop is slow", undefined, { workflow: "panel" });
    return { shop, id, proposers };
  }

  const atWork = (shop: Shop) => shop.context.store.sessions.open().map(({ model }) => model);
  const asked = (shop: Shop, id: number) =>
    shop
      .turns(id, "proposer")
      .map(modelOf)
      .sort((a, b) => a.localeCompare(b));

  function assertDecided(shop: Shop, id: number) {
    assert.deepEqual(shop.states(id), ["done"]);
    assert.match(shop.turns(id, "picker")[0].prompt, /way of a1[^]*way of b1[^]*way of c1/);
  }

  it("run side by side in worktrees of their own, and outlive an engine", async () => {
    const { shop, id, proposers } = await openPanel();
    await shop.start();
    const turns = await Promise.all(MODELS.map((name) => proposers[name].reached));
    assert.equal(new Set(turns.map(({ cwd }) => cwd)).size, 3);

    proposers.c1.release();
    await shop.until(() => atWork(shop).length === 2);
    await shop.stop();
    proposers.b1.release();
    await shop.start();
    await shop.until(() => atWork(shop).length === 1);
    assert.deepEqual(atWork(shop), ["a1"]);
    proposers.a1.release();
    await shop.settle();

    assert.deepEqual(asked(shop, id), MODELS);
    assertDecided(shop, id);
  });

  it("take a slot each, so that the rest and other tasks wait", async () => {
    const { shop, id, proposers } = await openPanel({ concurrency: 2 });
    await shop.start();
    await Promise.all([proposers.a1.reached, proposers.b1.reached]);
    const other = shop.add("Add a note", writes({ "note.txt": "note\n" }));
    await shop.stop();
    await shop.start();
    assert.deepEqual([atWork(shop), shop.states(other)], [["a1", "b1"], ["queued"]]);

    for (const name of MODELS) proposers[name].release();
    await shop.settle();
    assert.deepEqual([asked(shop, id), shop.states(other)], [MODELS, ["done"]]);
    assertDecided(shop, id);
  });

  it("set aside no more than the task has left", async () => {
    const { shop, id, proposers } = await openPanel({ budget: {} });
    await shop.start();
    await Promise.all([proposers.a1.reached, proposers.b1.reached]);
    await shop.stop();
    const reserved = shop.context.store.sessions.open().map(({ reservedUsd }) => reservedUsd);
    assert.deepEqual(
      reserved.map((usd) => usd.toFixed(2)),
      ["5.00", "4.95"],
    );

    for (const name of MODELS) proposers[name].release();
    await shop.settle();
    assertDecided(shop, id);
  });

  it("go on when one fails, and only that one is asked again", async () => {
    const { shop, id, proposers } = await openPanel();
    let hasFailed = false;
    shop.agents.cast.proposer = (turn) => {
      if (modelOf(turn) !== "a1") return proposers[modelOf(turn)](turn);
      if (hasFailed) return proposal(turn);
      hasFailed = true;
      return { exitCode: 1 };
    };
    await shop.start();
    await Promise.all([proposers.b1.reached, proposers.c1.reached]);
    await shop.until(() => atWork(shop).length === 2);
    for (const name of MODELS) proposers[name].release();
    await shop.settle();

    assert.deepEqual(asked(shop, id), ["a1", ...MODELS]);
    assertDecided(shop, id);
  });

  it("all stop when the task is cancelled", async () => {
    const { shop, id, proposers } = await openPanel();
    await shop.start();
    await Promise.all(MODELS.map((name) => proposers[name].reached));
    shop.do("cancel", { id });
    await shop.settle();
    assert.deepEqual([atWork(shop), shop.worktrees().filter(({ lease }) => lease)], [[], []]);
  });
});
