import assert from "node:assert/strict";
import { latestPatch, snapshotRead } from "../../src/engine/api/views/changes";
import { plans, replies } from "../support/planning";
import { done, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

describe("an answer is about what the operator saw", () => {
  const open = shops();

  it("refuses to land a patch other than the one that was read, and keeps it through a rebase", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const paints = (colour: string) => writes({ "paint.txt": `${colour}\n` });
    const id = shop.add(
      "Paint",
      inTurn(paints("red"), paints("blue"), () => done()),
    );
    const anotherRound = async (text: string) => {
      shop.do("say", { id, text });
      await shop.settle();
      return latestPatch(shop.context, id);
    };
    const approve = async (read) => {
      const shown = await snapshotRead(shop.context, id, read);
      shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve", shown });
    };
    await shop.settle();
    const [first] = shop.ballots();
    const red = await latestPatch(shop.context, id);
    const blue = await anotherRound("Make it blue.");

    assert.throws(() => shop.do("vote", { ballot: first.id, option: "approve" }), /Withdrawn/);
    await assert.rejects(approve(red), /#1 has changed since you opened its diff/);

    shop.repo.commit("Mine", { "a.txt": "mine\n" });
    const rebased = await anotherRound("Look it over once more.");
    assert.notEqual(rebased.commit, blue.commit);
    await approve(blue);
    await shop.settle();
    assert.equal(shop.repo.read("paint.txt"), "blue\n");
  });

  it("gives the next phase a reply that comes with a choice, and refuses one that nobody would read", async () => {
    const shop = await open();
    shop.agents.cast.interviewer = () => replies("I read a.txt.", "Who searches?");
    shop.agents.cast.planner = () => plans("Search", [{ title: "Index names" }]);
    const id = shop.add("Search", undefined, { workflow: "conversation" });
    await shop.settle();
    shop.do("choose", { id, choice: "specify", reply: "Shoppers, by name only." });
    await shop.settle();
    assert.match(shop.turns(id, "planner")[0].prompt, /Shoppers, by name only/);
    assert.equal(shop.turns(id, "interviewer").length, 1);

    const [ballot] = shop.ballots();
    const approval = { ballot: ballot.id, option: "approve", reply: "And add sorting." };
    assert.throws(() => shop.do("vote", approval), /no phase of #1 would read your reply/);
    assert.deepEqual([shop.ballots(), shop.task(id).state], [[ballot], "waiting"]);
  });
});
