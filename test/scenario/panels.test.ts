import assert from "node:assert/strict";
import { argues, proposes } from "../support/planning";
import { escalate, gives, held, inTurn } from "../support/scripted-agents";
import { shops } from "../support/shop";

const modelOf = ({ env }) => env.MILLWRIGHT_MODEL;
/** A phase's sessions run side by side, so they reach their scripts in any order. */
const byModel = (turns) => turns.toSorted((a, b) => modelOf(a).localeCompare(modelOf(b)));
const picks = (summary: string, more = {}) =>
  gives({ summary, scores: [], pick: 2, allAgree: false, outcome: "decided", ...more });

describe("several models on one question", () => {
  const open = shops();

  /** Each model's lineage is the first letter of its name. */
  async function openWith(...names: string[]) {
    const models = Object.fromEntries(
      names.map((name) => [name, { channel: "puppet", id: name, lineage: name[0] }]),
    );
    const shop = await open({ settings: { models } });
    shop.agents.cast.convener = () => gives({ summary: "Pages take four seconds." });
    shop.agents.cast.proposer = (turn) => proposes(`The way of ${modelOf(turn)}.`);
    shop.agents.cast.picker = () => picks("Cache the prices.");
    return shop;
  }

  it("keeps proposers blind to each other, and puts the pick before later panels", async () => {
    const shop = await openWith("a1", "a2", "b1", "c1", "d1");
    const id = shop.add("The shop is slow", undefined, { workflow: "panel" });
    await shop.settle();

    const proposers = byModel(shop.turns(id, "proposer"));
    assert.deepEqual(proposers.map(modelOf), ["a1", "b1", "c1", "d1"]);
    assert.equal(new Set(proposers.map(({ prompt }) => prompt)).size, 1);
    assert.match(proposers[0].prompt, /Pages take four seconds/);
    assert.doesNotMatch(JSON.stringify(proposers), /The way of/);
    const [[convener], [picker]] = [shop.turns(id, "convener"), shop.turns(id, "picker")];
    assert.equal(modelOf(picker), modelOf(convener));
    assert.match(picker.prompt, /number 1[^]*way of a1[^]*number 4[^]*way of d1[^]*You, in frame/);
    const { state, proceedings } = shop.task(id);
    assert.deepEqual(
      [state, proceedings.warnings, proceedings.entries.map((one) => one.conclusions.length)],
      ["done", [], [1, 4, 1]],
    );
    assert.deepEqual([shop.ballots(), shop.repo.subjects()], [[], ["Start"]]);

    const later = shop.add("Stock goes stale", undefined, { workflow: "panel" });
    await shop.settle();
    for (const { prompt } of shop.turns(later, "proposer"))
      assert.match(prompt, /Cache the prices/);
    assert.match(shop.repo.git("show", "millwright/work:ledger/1.md"), /Cache the prices/);
  });

  it("has each proposer revise its own proposal in a second round", async () => {
    const shop = await openWith("a1", "b1", "c1");
    shop.agents.cast.picker = inTurn(
      () => picks("Too close.", { outcome: "second-round" }),
      () => picks("The revised second."),
    );
    const took = [{ fromProposal: 1, what: "Its index." }];
    shop.agents.cast.proposer = (turn) =>
      proposes(`Round ${turn.round} of ${modelOf(turn)}.`, turn.round > 2 ? { took } : {});
    const id = shop.add("The shop is slow", undefined, { workflow: "panel" });
    await shop.settle();

    const second = byModel(shop.turns(id, "proposer").slice(3));
    assert.deepEqual(second.map(modelOf), ["a1", "b1", "c1"]);
    assert.match(second[1].prompt, /2 of a1[^]*2 of c1[^]*You, in propose[^]*2 of b1/);
    assert.doesNotMatch(second[2].prompt, /Round 4 of|Too close/);
    assert.match(shop.turns(id, "picker")[1].prompt, /Round 4 of c1[^]*What: Its index/);
    assert.match(shop.task(id).decisions[0].question, /The revised second/);
  });

  it("warns when all agree, and when there are too few lineages", async () => {
    const shop = await openWith("a1", "a2");
    shop.agents.cast.picker = () => picks("Cache.", { allAgree: true });
    const id = shop.add("The shop is slow", undefined, { workflow: "panel" });
    await shop.settle();
    const [few, steered] = shop.task(id).proceedings.warnings;
    assert.match(few, /Only 1 lineage took part, of the 3 wanted/);
    assert.match(steered, /brief may have steered them/);
  });

  it("keeps no proposal for a problem that was amended since", async () => {
    const shop = await openWith("a1", "b1");
    const second = held(() => proposes("Stale too."));
    shop.agents.cast.proposer = inTurn(
      () => proposes("Stale."),
      second,
      (turn) => proposes(`The way of ${modelOf(turn)}.`),
    );
    const id = shop.add("The shop is slow", undefined, { workflow: "panel" });
    await shop.start();
    await second.reached;
    shop.do("amend", { id, body: "Only the basket is." });
    await shop.settle();
    const [{ prompt }] = shop.turns(id, "picker");
    assert.match(prompt, /way of a1[^]*way of b1/);
    assert.doesNotMatch(prompt, /Stale/);
  });

  it("leaves room in the ledger for the pick, however long the problem", async () => {
    const shop = await openWith("a1");
    const pick = `${"Since pages are slow, ".repeat(8)}cache the prices.`;
    shop.agents.cast.picker = () => picks(pick);
    const id = shop.add("The shop is slow ".repeat(17), undefined, { workflow: "panel" });
    await shop.settle();
    assert.match(shop.task(id).decisions[0].question, /cache the prices\.$/);
  });

  it("seats a board against a red ballot, and shows each dissent as it was given", async () => {
    const shop = await openWith("a1", "b1");
    shop.agents.cast.director = ({ prompt }) => {
      const [, seat] = /Your seat: (.*)/.exec(prompt);
      return argues(`As ${seat}.`, seat === "user" ? "no objection" : "against");
    };
    shop.add("Store orders", () => escalate("Files or a database?"));
    await shop.settle();
    const [ballot] = shop.ballots();
    assert.match((await shop.cli("board", `${ballot.id}`)).stdout, /the case against it in #2/);
    assert.equal(shop.do("convene", { ballot: ballot.id }).taskId, 2);
    await shop.settle();

    const turns = shop.turns(2, "director");
    assert.equal(turns.length, 4);
    const seats = ["contrarian", "long-term", "user", "operations"].map((seat) =>
      turns.find(({ prompt }) => prompt.includes(`Your seat: ${seat}`)),
    );
    assert.deepEqual(seats.map(modelOf), ["a1", "b1", "a1", "b1"]);
    assert.match(seats[3].prompt, /Files or a database\?/);
    assert.doesNotMatch(seats[3].prompt, /As contrarian/);
    assert.deepEqual(
      shop
        .task(2)
        .proceedings.entries[0].conclusions.map(({ seat, fields }) => [seat, fields.stance]),
      [
        ["contrarian", "against"],
        ["long-term", "against"],
        ["user", "no objection"],
        ["operations", "against"],
      ],
    );
    assert.deepEqual(shop.ballots(), [ballot]);
  });
});
